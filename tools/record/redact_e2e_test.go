package record_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"prodsec/cmd/bot/cli"
	. "prodsec/cmd/bot/clitest"
)

// runRedact runs audit redact, with the text on standard input.
func runRedact(h *Harness, text string, flags ...string) (status int, output string) {
	args := append([]string{"audit", "redact", "--reason", "Asked for"}, flags...)
	status, stdout, stderr := h.RunWithInput(text+"\n", args...)
	return status, stdout + stderr
}

// isStored reports whether the bytes of the database or of its journal have the text, in any letter case.
func isStored(h *Harness, text string) bool {
	return strings.Contains(strings.ToLower(h.DBBytes()), strings.ToLower(text))
}

func wantNotStored(h *Harness, texts ...string) {
	h.TB.Helper()
	for _, text := range texts {
		if isStored(h, text) {
			h.TB.Errorf("%q is still in the database", text)
		}
	}
}

func TestRedactionTakesWhatIsMeantAndNoMore(t *testing.T) {
	t.Parallel()
	h := NewSample(t, "")
	submit := func(kind, content string) {
		const arguments = `{"product_id": "PROD-001", "evidence_type": "threat_model", %q: %q}`
		h.Call("submit_evidence", fmt.Sprintf(arguments, kind, content))
	}
	submit("url", "https://example.com/page/12")
	submit("url", "https://example.com/page/123")
	submit("text", `{"jane@corp.example": 48291736, "said": "Zq8hunter"}`)
	submit("url", "https://example.com/?who=jane%40corp.example")

	runRedact(h, "", "--evidence", "EVD-022")
	runRedact(h, "jane@corp.example")
	runRedact(h, "48291736")
	Want(t, "the erased link", h.MustRun("evidence", "get", "EVD-022"), "[redacted]")
	Want(t, "a longer link", h.MustRun("evidence", "get", "EVD-023"), "https://example.com/page/123")
	wantNotStored(h, "corp.example", "48291736")

	// The whole of a text that is JSON goes too.
	runRedact(h, "", "--evidence", "EVD-024")
	wantNotStored(h, "Zq8hunter")
	Want(t, "it verifies", h.Verify().OK, true)

	h.CallAs("alice", "request_waiver", `{
		"product_id": "PROD-001", "requirement": "DAST", "reason": "x", "expires": "2027-02-01"
	}`)
	h.Call("reassign_owner", `{"from": "alice@example.com", "to": "bob@example.com"}`)
	status, out := runRedact(h, "alice@example.com")
	Want(t, "someone who must not approve", status, cli.ExitError)
	WantText(t, "someone who must not approve", out, "open assessment")
}

func TestRedactionLeavesNoCopyAndAWholeChain(t *testing.T) {
	SkipOnPostgres(t)
	t.Parallel()
	h := newSignedOffSample(t, "digests: [{channel: CSECURITY}]")
	h.BlockService("PROD-001", "DAST", "Pat Private is away")
	stop := h.Serve()
	h.DirectMessage(Alice, "Threat model for PROD-001: ask Pat Private")
	h.Click(Alice, h.Expect("Please confirm"), "Confirm")
	h.Expect("You submitted")
	h.DirectMessage(Alice, "is PROD-001 ready? Pat Private wants to know")
	h.Expect("Sources")
	h.MustRun("digest", "--post")
	head := regexp.MustCompile(`\d+-[0-9a-f]{64}`).FindString(h.Expect("Audit head").Content())
	stop()

	status, out := runRedact(h, "pat private", "--dry-run")
	Want(t, "a dry run's status", status, cli.ExitOK)
	WantText(t, "a dry run", out, "Dry run")
	Want(t, "stored after a dry run", isStored(h, "pat private"), true)
	Want(t, "it verifies after a dry run", h.Verify().OK, true)

	status, out = runRedact(h, "pat private")
	Want(t, "the redaction's status", status, cli.ExitOK)
	WantText(t, "the redaction", out, "sign offs: 1 row", "the whole file of EVD-023")
	wantNotStored(h, "pat private", `"pat"`)

	status, _ = runRedact(h, "is away")
	Want(t, "the status of a record's second redaction", status, cli.ExitOK)
	v := h.Verify("--head", head)
	if !v.OK || v.Redacted <= 3 || v.Erased != 1 || v.Anchored == 0 {
		t.Errorf("after a record's second redaction: %+v", v)
	}

	report := h.Bundle("PROD-010")["report.html"]
	WantText(t, "the report", report, "[redacted] says so", "erased the files of EVD-023", "Signed off")
	WantText(t, "the verdict", h.MustRun("readiness", "PROD-010"), "SIGNED OFF")
	WantText(t, "its own record", h.MustRun("audit", "export"), `"tool":"redact"`, "Asked for")
	refusal := h.MustFail("evidence", "add", "PROD-001", "threat_model", "design <1>.txt")
	WantText(t, "sending the file again", refusal, "erased")

	for text, refusal := range map[string]string{
		"imani@example.com": "present owner",
		"Route Planner":     "product's name",
		"threat_model":      "in a policy",
		"abc":               "4 to",
		"asked":             "The reason",
	} {
		status, out := runRedact(h, text)
		Want(t, text, status, cli.ExitError)
		WantText(t, text, out, refusal)
	}

	h.Call("reassign_owner", `{"from": "imani@example.com", "to": "bob@example.com"}`)
	runRedact(h, "imani@example.com")
	const startOfSBOM = `{"bomFormat"` // the sample's own SBOMs have a line break after the brace
	Want(t, "the SBOM is stored", isStored(h, startOfSBOM), true)
	runRedact(h, "", "--evidence", "EVD-022")
	wantNotStored(h, "imani@", startOfSBOM)
	Want(t, "it verifies without a leaver and a file", h.Verify("--head", head).OK, true)

	execSQL(h, `UPDATE audit SET detail = 'forged alibi'
		WHERE seq = (SELECT min(seq) FROM audit WHERE redacted_from <> '')`)
	status, out = runRedact(h, "alibi")
	Want(t, "the status of sealing over tampering", status, cli.ExitError)
	WantText(t, "sealing over tampering", out, "tampered")
	Want(t, "it verifies after tampering", h.Verify().OK, false)
}
