package evidence_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/agent/modeltest"
	"prodsec/bot/terminal"
	. "prodsec/cmd/bot/clitest"
)

func hubHasEvidence(h *Harness, text string) bool {
	h.TB.Helper()
	return strings.Contains(h.MustRun("ask", "--json", "evidence for PROD-002"), text)
}

func TestTextIsEvidenceOnlyOnceItsSenderConfirms(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.DirectMessage(Bob, "threat model for PROD-002: still to do, sorry")
	h.Click(Bob, h.Expect("Please confirm", "text: still to do, sorry"), "Cancel")
	h.Expect("Cancelled")
	Want(t, "stored when cancelled", hubHasEvidence(h, "still to do"), false)

	text := "Spoofed updates come first. " + strings.Repeat("Then the rest. ", 400) + "The very end."
	h.Mention(Bob, General, "threat model for PROD-002: "+text)
	proposal := h.Expect("Please confirm", "Spoofed updates come first", "The very end.")
	Want(t, "audience", proposal.OnlyFor, Bob)
	WantNoText(t, "credits the model", proposal.Content(), "the model")
	h.Click(Reviewer, proposal, "Confirm")
	h.Expect("Only the person who asked")
	Want(t, "stored before", hubHasEvidence(h, "Spoofed updates"), false)
	h.Click(Bob, proposal, "Confirm")
	h.Expect("You submitted Threat model")
	Want(t, "stored after", hubHasEvidence(h, "Spoofed updates"), true)

	h.DirectMessage(Bob, "test credentials for PROD-002: op://Security/Hub")
	h.Expect("Please confirm", "op://Security/Hub")
	h.DirectMessage(Member, "threat model for PROD-002: not mine to send")
	h.Expect("Only an owner of")
}

func TestChoosingTheProductDoesNotConfirmTheText(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.DirectMessage(Bob, "threat model for the gateway: not begun yet")
	h.Click(Bob, h.Expect("Did you mean"), "This one")
	proposal := h.Expect("Please confirm", "text: not begun yet")
	Want(t, "stored before", hubHasEvidence(h, "not begun yet"), false)
	h.Click(Bob, proposal, "Confirm")
	h.Expect("You submitted Threat model")
	Want(t, "stored after", hubHasEvidence(h, "not begun yet"), true)
}

func TestChatOverHTTPLeavesATextForEvidencePending(t *testing.T) {
	t.Parallel()
	api, model := ServeSampleAPI(t)
	token := api.NewToken("bob", "--scope", "write")
	for _, c := range []struct{ evidenceType, argument, value string }{
		{"threat_model", "text", "nobody can spoof it"},
		{"test_credentials", "url", "op://Security/Hub"},
	} {
		const arguments = `{"product_id": "PROD-002", "evidence_type": %q, %q: %q}`
		model.Then(modeltest.Calls("submit_evidence", fmt.Sprintf(arguments, c.evidenceType, c.argument, c.value)))
		got := api.PostChat(token, fmt.Sprintf("submit %s as the %s for PROD-002", c.value, c.evidenceType), true)
		pending := Decode[terminal.Transcript](t, got.Body).Pending
		if len(pending) != 1 {
			t.Fatalf("want one pending write: %s", got.Body)
		}
		Want(t, "stored before", hubHasEvidence(api.Harness, c.value), false)

		api.CallMCP(token, "submit_evidence", string(pending[0].Arguments))
		Want(t, "stored after", hubHasEvidence(api.Harness, c.value), true)
	}
}
