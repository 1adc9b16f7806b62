package bot_test

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

func TestFormErrorsAppearOnTheirFields(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	refused := func(form string, values Fields, field, message string) {
		t.Helper()
		errs := h.TryForm(Alice, form, values)
		WantText(t, fmt.Sprintf("the error on %s, among %v", field, errs), errs[field], message)
	}

	h.Command(Alice, General, "/prodsec", "new")
	refused("Your answers", Fields{"Name": "ledger core", "Version": "1"}, "Name", "already registered")
	refused("Your answers", Fields{"Name": "New", "Version": "1", "Owners": Guest}, "Owners", "not a full member")
	submission := h.Submit(Alice, h.WaitModal(Alice, "Your answers"), Fields{"Name": "New", "Version": "1"})
	h.Expect("NOT READY · New 1")
	h.Redeliver(submission, 0).Ack()
	Want(t, "open modals", len(h.Modals(Alice)), 0)

	h.Click(Alice, h.Slash(Alice, "/prodsec", "info PROD-001", "Answers"), "Edit")
	const usesAI = "Does it use AI or machine learning?"
	refused("Leave this empty", Fields{usesAI: "No"}, usesAI, "only a reviewer")
	h.SubmitForm(Alice, "Leave this empty", Fields{"Environment": "GCP"})

	h.Click(Alice, h.Expect("You changed the environment"), "Submit evidence")
	refused("Give one of", Fields{"Type": "SBOM"}, "Link", "exactly one")
	refused("Give one of", Fields{"Type": "SBOM", "Link": "javascript:alert(1)"}, "Link", "must begin with")
	page := h.AddFile(slacktest.File{Name: "bom.json", Content: []byte("{}"), SignInPage: true})
	refused("Give one of", Fields{"Type": "SBOM", "File": page.ID}, "File", "would not let me read")
	Want(t, "registrations", h.CountPosts("You registered New"), 1)
}

func TestFormOpensAndLandsHoweverSlowTheRestIs(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testFormOpensAndLandsHoweverSlowTheRestIs)
}

func testFormOpensAndLandsHoweverSlowTheRestIs(t *testing.T) {
	h := ServeSample(t, Roles)
	h.Delay("users.info", 3200*time.Millisecond) // longer than a trigger id lasts
	h.Command(Member, General, "/prodsec", "new")
	h.SubmitForm(Member, "Your answers", Fields{"Name": "Slow", "Version": "1"})
	h.Expect("NOT READY · Slow 1")
}

func TestEveryReasonFormReachesItsTool(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	for _, c := range []struct{ product, line, button, outcome string }{
		{"Insight Assistant", "Waiver for AI Security", "Deny", "You denied a waiver"},
		{"Insight Assistant", "Waiver for Threat model", "Revoke", "You revoked a waiver"},
		{"CloudSync Pro", "DAST: running", "Fail", "You marked DAST failed"},
		{"CloudSync Pro", "cloudsync-pro/sbom", "Withdraw", "NOT READY · CloudSync Pro"},
		{"FieldKit Mobile", "API Security Testing", "Cancel the assessment", "to cancelled"},
	} {
		desk := h.Slash(Reviewer, "/prodsec", "review "+c.product, c.line, c.button)
		h.ClickNear(Reviewer, desk, c.line, c.button)
		h.SubmitForm(Reviewer, "Reason", Fields{"Reason": "Because"})
		h.Expect("You ", c.outcome)
	}
}
