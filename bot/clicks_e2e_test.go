package bot_test

import (
	"strings"
	"testing"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

func TestClicksAreAuthorisedAfresh(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	desk := h.Slash(Reviewer, "/prodsec", "review PayFlow", "Awaiting review")
	h.Click(Member, desk, "Accept")
	h.Expect("Only reviewers may do that")

	h.SetGroup("SREVIEWERS").Ack()
	h.Click(Reviewer, desk, "Accept")
	h.Expect("Only reviewers may do that")

	h.ClickNear(Member, h.Slash(Member, "/readiness", "PROD-002", HubVerdict), "SBOM: missing", "Submit")
	h.WaitModal(Member, "Only an owner of IoT Gateway Hub")

	h.OpenHome(Guest)
	h.WaitHome(Guest, "for full members")
	WantNoText(t, "accepted", h.History("PROD-003"), "accepted SBOM")
}

func TestRacingClicksHaveOneEffect(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	first := h.Slash(Reviewer, "/prodsec", "review PayFlow", "Awaiting review")
	second := h.Slash(Admin, "/prodsec", "review PayFlow", "Awaiting review")

	click := h.Click(Reviewer, first, "Accept")
	h.Click(Reviewer, first, "Accept")
	h.Redeliver(click, 0)
	h.Click(Admin, second, "Accept")

	h.Expect("You accepted SBOM")
	h.Expect("I did nothing", "accepted SBOM")
	Want(t, "acceptances", strings.Count(h.History("PROD-003"), "accepted SBOM"), 1)
}

func TestStaleCardSignsNothing(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	desk := h.Slash(Reviewer, "/prodsec", "review Route Planner", "Sign off")
	h.CallAs("imani", "save_product", `{"product_id": "PROD-010", "answers": {"has_mobile_app": true}}`)
	h.Click(Reviewer, desk, "Sign off")
	fresh := h.Expect("has changed since you were shown it", "answered has_mobile_app: yes (was no)")

	h.Click(Reviewer, fresh, "Sign off")
	h.Click(Reviewer, h.Expect("SIGNED OFF · Route Planner"), "Revoke the sign-off")
	h.SubmitForm(Reviewer, "reopens the assessment", Fields{"Reason": "Too hasty"})
	h.Expect("You revoked the sign-off", "READY · Route Planner")
}

func TestReplyToAButtonStaysInItsThread(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	thread := h.Mention(Bob, General, "is PROD-002 ready?").TS
	public := h.Expect(HubVerdict)

	h.Click(Bob, public, "Details")
	details := h.ExpectPrivate(Bob)
	Want(t, "a read's thread", details.ThreadTS, thread)

	h.ClickNear(Bob, public, "Threat model: missing", "Submit")
	h.SubmitForm(Bob, "Threat model", Fields{"Link": "https://wiki.example.com/tm"})
	outcome := h.Expect("You submitted Threat model")
	Want(t, "a form's thread", outcome.ThreadTS, thread)
	Want(t, "a form's audience", outcome.OnlyFor, Bob)

	h.Click(Member, public, "Details")
	h.Click(Member, h.ExpectPrivate(Member), "Share in channel")
	shared := h.Expect("Shared by")
	Want(t, "a shared card's thread", shared.ThreadTS, thread)
	Want(t, "a shared card's audience", shared.OnlyFor, "")

	pane := h.DirectMessage(Bob, "hello").TS
	h.DirectMessage(Bob, "firmware image for PROD-002: in the usual bucket", slacktest.InThread(pane))
	h.Click(Bob, h.Expect("Please confirm"), "Confirm")
	Want(t, "a confirmation's thread", h.Expect("You submitted Firmware image").ThreadTS, pane)
}
