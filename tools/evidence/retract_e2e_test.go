package evidence_test

import (
	"testing"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

// sendThreatModel has Bob submit a threat model, and returns the reply.
func sendThreatModel(h *Harness, text string) slacktest.Message {
	h.DirectMessage(Bob, "threat model for PROD-002: "+text)
	h.Click(Bob, h.Expect("Please confirm", text), "Confirm")
	return h.Expect("You submitted Threat model")
}

func TestEvidenceThatIsTakenBackAtOnceTroublesNoReviewer(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	receipt := sendThreatModel(h, "Meant for another product")
	h.Click(Bob, receipt, "Take it back")
	h.Expect("You took back", "EVD-022", "redact --evidence EVD-022")

	h.Advance(time.Minute)
	h.Drain()
	for _, m := range h.Settle() {
		if m.Channel == h.DM(Reviewer) {
			t.Errorf("the reviewer was told: %s", m.Content())
		}
	}
}

func TestAReviewerCannotAcceptWhatWasTakenBack(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	sendThreatModel(h, "Meant for another product")
	news := h.ExpectNotice(Reviewer, "IoT Gateway Hub", "Threat model")

	offer := h.Slash(Bob, "/prodsec", "I sent the wrong threat model for IoT Gateway Hub", "Open the form")
	h.Click(Bob, offer, "Open the form")
	h.SubmitForm(Bob, "EVD-022", Fields{})
	h.Expect("You took back", "EVD-022")

	h.Click(Reviewer, news, "Accept")
	h.Expect("I did nothing", "took back Threat model (EVD-022)")
	WantText(t, "the evidence", h.MustRun("ask", "evidence for PROD-002"), "Threat model: missing")
}
