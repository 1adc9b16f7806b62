package main

import (
	"encoding/json"
	"strings"
	"testing"
	"testing/synctest"

	"prodsec/cmd/bot/cli"
)

// sendEvidence submits the file, link or text for Route Planner, whose sign-off is due, and gives its id.
func (o *office) sendEvidence(evidenceType, kind, content string) string {
	o.tb.Helper()
	args := []string{"call", "submit_evidence", `{"product_id": "PROD-010", "evidence_type": "` + evidenceType + `", "` + kind + `": "` + content + `"}`}
	if kind == "file" {
		o.write("evidence.md", content)
		args = []string{"evidence", "add", "--json", "PROD-010", evidenceType, "evidence.md"}
	}
	var sent struct {
		ID string `json:"evidence_id"`
	}
	if err := json.Unmarshal([]byte(o.must(args...)), &sent); err != nil {
		o.tb.Fatal(err)
	}
	return sent.ID
}

func (o *office) accept(id string) (status int, stderr string) {
	status, _, stderr = o.run("call", "review_evidence", `{"evidence_id": "`+id+`", "decision": "accept"}`)
	return status, stderr
}

// routePlanner is that product's readiness card.
func (o *office) routePlanner() string {
	_, stdout, _ := o.run("readiness", "PROD-010")
	return stdout
}

func TestErasedEvidenceMustBeSentAgain(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ evidenceType, kind, content, redacted string }{
		"a file":              {"architecture_diagram", "file", "Drawn by Pat Private", ""},
		"a file with a text":  {"architecture_diagram", "file", "Drawn by Pat Private", "Pat Private"},
		"a text":              {"architecture_diagram", "text", "Pat Private.", "Pat Private"},
		"a link":              {"architecture_diagram", "url", "https://wiki.example.com/patprivate", ""},
		"part of a link":      {"architecture_diagram", "url", "https://wiki.example.com/patprivate", "patprivate"},
		"part of a reference": {"test_credentials", "text", "op://Security/patprivate", "patprivate"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := newOffice(t, "")
			o.must("init", "--demo")
			erase := func(id string) string {
				args := []string{"--evidence", id}
				if c.redacted != "" {
					args = nil
				}
				_, output := o.redact(c.redacted, args...)
				return output
			}
			accepted := o.sendEvidence(c.evidenceType, c.kind, c.content)
			o.accept(accepted)
			pending := o.sendEvidence(c.evidenceType, c.kind, c.content)
			want(t, "the report", hasAll(erase(pending), "to be sent again", accepted, pending), true)

			status, stderr := o.accept(pending)
			want(t, "accepting it is refused", status == cli.ExitError && strings.Contains(stderr, "send it again"), true)
			want(t, "the card", hasAll(o.routePlanner(), "NOT READY", "erased by an admin"), true)
			want(t, "in the queue", strings.Contains(o.must("call", "get_worklist"), pending), false)
			status, _, _ = o.run("call", "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
			want(t, "a sign-off", status, cli.ExitError)

			o.accept(o.sendEvidence(c.evidenceType, "url", "https://vault.example.com/new"))
			o.must("call", "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
			o.must("audit", "verify")
		})
	}
}

func TestATextThatHasLostOnlyANameStillCounts(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	o.must("init", "--demo")
	id := o.sendEvidence("architecture_diagram", "text", "One service and one queue, says Pat Private")
	o.redact("Pat Private")
	status, stderr := o.accept(id)
	want(t, "accepting it: "+stderr, status, cli.ExitOK)
}

func TestASignOffOutlivesAnErasureButItsEvidenceIsNotUsedAgain(t *testing.T) {
	t.Parallel()
	for name, next := range map[string]func(*office){
		"revoked": func(o *office) {
			o.must("call", "revoke_sign_off", `{"assessment_id": "PROD-010", "reason": "Mistake"}`)
			want(o.tb, "the card", hasAll(o.routePlanner(), "NOT READY", "erased by an admin"), true)
		},
		"carried": func(o *office) {
			o.must("call", "save_product", `{"product_id": "PROD-010", "version": "7"}`)
			o.must("call", "carry_evidence", `{"product_id": "PROD-010"}`)
			o.must("call", "accept_carried_evidence", `{"assessment_id": "PROD-010"}`)
			want(o.tb, "the card", hasAll(o.routePlanner(), "Architecture diagram: missing", "Test credentials: accepted"), true)
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o := newOffice(t, "")
			o.must("init", "--demo")
			id := o.sendEvidence("architecture_diagram", "file", "Drawn by Pat Private")
			o.accept(id)
			o.must("call", "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
			o.redact("", "--evidence", id)
			want(t, "signed off", strings.Contains(o.routePlanner(), "SIGNED OFF"), true)
			next(o)
			o.must("audit", "verify")
		})
	}
}

func TestAnOwnerIsToldOfErasedEvidence(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testAnOwnerIsToldOfErasedEvidence)
}

func testAnOwnerIsToldOfErasedEvidence(t *testing.T) {
	o := sampleOffice(t, roles)
	o.redact("", "--evidence", "EVD-001")
	o.tells(alice, "erased Architecture diagram (EVD-001), which must be sent again")
}
