package record_test

import (
	"fmt"
	"testing"
	"testing/synctest"

	. "prodsec/cmd/bot/clitest"
	"prodsec/tools/evidence"
)

// sendPlannerEvidence submits a file, url or text for Route Planner, whose sign-off is due, and returns its id.
func sendPlannerEvidence(h *Harness, evidenceType, kind, content string) string {
	h.TB.Helper()
	var result string
	if kind == "file" {
		h.WriteFile("evidence.md", content)
		result = h.MustRun("evidence", "add", "--json", "PROD-010", evidenceType, "evidence.md")
	} else {
		const arguments = `{"product_id": "PROD-010", "evidence_type": %q, %q: %q}`
		result = h.Call("submit_evidence", fmt.Sprintf(arguments, evidenceType, kind, content))
	}
	return Decode[evidence.Change](h.TB, result).EvidenceID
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
			h := NewSample(t, "")
			accepted := sendPlannerEvidence(h, c.evidenceType, c.kind, c.content)
			h.AcceptEvidence(accepted)
			pending := sendPlannerEvidence(h, c.evidenceType, c.kind, c.content)

			var flags []string
			if c.redacted == "" {
				flags = []string{"--evidence", pending}
			}
			_, report := runRedact(h, c.redacted, flags...)
			WantText(t, "the report", report, "to be sent again", accepted, pending)

			refusal := h.MustFail("call", "review_evidence", `{"evidence_id": "`+pending+`", "decision": "accept"}`)
			WantText(t, "accepting it", refusal, "send it again")
			WantText(t, "the card", h.Readiness("PROD-010"), "NOT READY", "erased by an admin")
			WantNoText(t, "the queue", h.MustRun("call", "get_worklist"), pending)
			h.MustFail("call", "sign_off_assessment", `{"assessment_id": "PROD-010"}`)

			h.AcceptEvidence(sendPlannerEvidence(h, c.evidenceType, "url", "https://vault.example.com/new"))
			h.Call("sign_off_assessment", `{"assessment_id": "PROD-010"}`)
			h.MustRun("audit", "verify")
		})
	}
}

func TestATextThatHasLostOnlyANameStillCounts(t *testing.T) {
	t.Parallel()
	h := NewSample(t, "")
	id := sendPlannerEvidence(h, "architecture_diagram", "text", "One service and one queue, says Pat Private")
	runRedact(h, "Pat Private")
	h.AcceptEvidence(id)
}

func TestASignOffOutlivesAnErasureButItsEvidenceIsNotUsedAgain(t *testing.T) {
	t.Parallel()
	for name, next := range map[string]func(*Harness){
		"revoked": func(h *Harness) {
			h.Call("revoke_sign_off", `{"assessment_id": "PROD-010", "reason": "Mistake"}`)
			WantText(h.TB, "the card", h.Readiness("PROD-010"), "NOT READY", "erased by an admin")
		},
		"carried": func(h *Harness) {
			h.Call("save_product", `{"product_id": "PROD-010", "version": "7"}`)
			h.Call("carry_evidence", `{"product_id": "PROD-010"}`)
			h.Call("accept_carried_evidence", `{"assessment_id": "PROD-010"}`)
			evidence := h.Ask("evidence for PROD-010")
			WantText(h.TB, "the card", evidence, "Architecture diagram: missing", "Test credentials: accepted")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			h := NewSample(t, "")
			id := sendPlannerEvidence(h, "architecture_diagram", "file", "Drawn by Pat Private")
			h.AcceptEvidence(id)
			h.Call("sign_off_assessment", `{"assessment_id": "PROD-010"}`)

			runRedact(h, "", "--evidence", id)
			WantText(t, "signed off", h.Readiness("PROD-010"), "SIGNED OFF")
			next(h)
			h.MustRun("audit", "verify")
		})
	}
}

func TestAnOwnerIsToldOfErasedEvidence(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testAnOwnerIsToldOfErasedEvidence)
}

func testAnOwnerIsToldOfErasedEvidence(t *testing.T) {
	h := ServeSample(t, Roles)
	runRedact(h, "", "--evidence", "EVD-001")
	h.ExpectNotice(Alice, "erased Architecture diagram (EVD-001), which must be sent again")
}
