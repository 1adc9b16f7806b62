package digest_test

import (
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
)

func TestScheduledDigest(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testScheduledDigest)
}

func testScheduledDigest(t *testing.T) {
	h := NewSample(t, Roles+`digests:
  - {channel: "#security", schedule: "30 9 * * 1-5", timezone: Europe/Berlin}
  - {channel: CPARTNERS, schedule: "30 9 * * 1-5", timezone: Europe/Berlin}`)
	stop := h.Serve()
	Want(t, "at a first start", h.CountPosts("Security blockers"), 0)
	h.Advance(30 * time.Minute)
	first := h.Expect("Security blockers · 4 Jan 2027", "Overdue", "No assessment yet")
	Want(t, "channel", first.Channel, Security)

	stop()
	stop = h.Serve()
	Want(t, "after a restart", h.CountPosts("Security blockers"), 1)

	stop()
	h.Advance(3 * rules.Day)
	h.Serve()
	h.Expect("Security blockers · 7 Jan 2027")
	Want(t, "after three days down", h.CountPosts("Security blockers"), 2)
}

func TestLostDigestUsesUpNoMarks(t *testing.T) {
	t.Parallel()
	h := NewSample(t, "digests: [{channel: CSECURITY}]")
	h.MustRun("digest", "--post")
	h.Call("create_assessment", `{"product_id": "PROD-002"}`)

	h.Fail("chat.postMessage", 1, "not_in_channel")
	WantText(t, "the failure", h.MustFail("digest", "--post"), "invite the bot")

	h.MustRun("digest", "--post")
	h.Expect("19 blockers", "5 new")
}

func TestSubscriptionsAndSnoozes(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testSubscriptionsAndSnoozes)
}

func testSubscriptionsAndSnoozes(t *testing.T) {
	h := ServeSample(t, Roles)
	h.AddChannel(slacktest.Channel{ID: "CHUB", Name: "hub"})
	h.Call("save_product", `{"product_id": "PROD-002", "channel": "#hub"}`)
	for _, c := range []struct{ user, channel, reply string }{
		{Member, General, "Only a reviewer may"},
		{Reviewer, Partners, "shared with another organisation"},
		{Reviewer, Security, "the whole portfolio"},
	} {
		h.Command(c.user, c.channel, "/prodsec", "digest on")
		h.Expect(c.reply)
	}

	h.Advance(time.Hour)
	teamDigest := h.Expect("No blocker to report", "No assessment yet:* IoT Gateway Hub")
	Want(t, "the team's share", teamDigest.Channel, "CHUB")
	digest := h.Expect("14 blockers", "Threat model: rejected")
	Want(t, "the portfolio", digest.Channel, Security)

	h.Click(Reviewer, digest, "Snooze a blocker")
	h.SubmitForm(Reviewer, "still blocks", Fields{
		"Blocker":  "PayFlow Checkout · Threat model: rejected (it leaves out the refund flow)",
		"Last day": h.DaysAhead(1),
	})
	h.Expect("You snoozed")
	h.Slash(Member, "/readiness", "PROD-003", "Threat model: rejected")
	h.Mention(Bob, "CHUB", "digest off")
	h.Expect("no longer gets")

	h.Advance(rules.Day)
	WantNoText(t, "snoozed", h.Expect("5 Jan 2027", "13 blockers", "1 more snoozed").Content(), "Threat model: rej")
	h.Advance(rules.Day)
	WantNoText(t, "back, but not new", h.Expect("6 Jan 2027", "Threat model: rejected").Content(), "NEW")
	Want(t, "the team's digests", h.CountPosts("No blocker to report"), 1)
}
