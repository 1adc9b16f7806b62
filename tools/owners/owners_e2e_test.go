package owners_test

import (
	"testing"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

func askFor(h *Harness, user, product string) {
	details := h.Slash(user, "/prodsec", "who owns "+product+"?", product)
	h.Click(user, details, "Ask to become an owner")
	h.SubmitForm(user, "Why", Fields{"Why": "I have joined the team"})
}

func TestAnOwnerGrantsARequestInSlack(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	askFor(h, Member, "IoT Gateway Hub")
	h.Drain()
	question := directMessage(h, Bob, "Mo Member", "I have joined the team")
	h.OpenHome(Bob)
	h.WaitHome(Bob, "1 request to become an owner")

	h.Click(Bob, question, "Grant")
	h.Expect("Bob Martinez made Mo Member an owner")
	h.ExpectNotice(Member, "added Mo Member", "as an owner")
}

func TestReviewersHearOnceADayOfProductsWithNoOwner(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	askFor(h, Member, "Partner Portal")
	h.Drain()
	question := directMessage(h, Reviewer, "Mo Member", "Partner Portal")
	askFor(h, Alice, "Partner Portal")
	h.Drain()
	h.Settle()
	Want(t, "messages to reviewers", h.CountPosts("asks to become an owner"), 1)

	h.Click(Reviewer, question, "Decline")
	h.ExpectIn(h.DM(Member), "declined the request", "Partner Portal")
}

func TestAnOwnerAddsATeammateInSlack(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	details := h.Slash(Bob, "/prodsec", "who owns IoT Gateway Hub?", "Bob Martinez")
	h.Click(Bob, details, "Add a teammate")
	WantText(t, "the error", h.TryForm(Bob, "Teammate", Fields{"Teammate": Guest})["Teammate"], "not a full member")
	h.SubmitForm(Bob, "Teammate", Fields{"Teammate": Alice})
	h.Expect("You added Alice Chen")
	h.ExpectNotice(Alice, "Bob Martinez", "added Alice Chen")
}

// directMessage finds the user's direct message among the new ones, whose order is not fixed.
func directMessage(h *Harness, user string, texts ...string) slacktest.Message {
	h.TB.Helper()
	for _, m := range h.Settle() {
		if m.Channel == h.DM(user) && HasAll(m.Content(), texts...) {
			return m
		}
	}
	h.TB.Fatalf("%s has no message with %q", user, texts)
	return slacktest.Message{}
}
