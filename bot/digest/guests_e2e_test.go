package digest_test

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
)

func TestAdminsHearOnceOfDigestsThatAGuestStops(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testAdminsHearOnceOfDigestsThatAGuestStops)
}

func testAdminsHearOnceOfDigestsThatAGuestStops(t *testing.T) {
	const report = "I did not post the digest"
	h := NewSample(t, `
roles: {admins: [UADMIN, UGUEST]}
digests: [{channel: '#general', schedule: '@daily'}]
team_digest: {schedule: '@daily'}`)
	h.AddChannel(slacktest.Channel{ID: "CHUB", Name: "hub"})
	h.AddChannel(slacktest.Channel{ID: "CAWAY", Name: "away", BotAbsent: true})
	h.Call("save_product", `{"product_id": "PROD-002", "channel": "#hub"}`)
	h.Call("save_product", `{"product_id": "PROD-003", "channel": "#away"}`)
	for _, channel := range []string{General, "CHUB", "CAWAY"} {
		h.Join(Guest, channel)
	}

	stop := h.Serve()
	h.Settle()
	advanceUntilHeldBack(h, rules.Day)
	h.ExpectNotice(Admin, report+" in 2 channels", "<#CGENERAL> has a guest", "<#CHUB> has a guest", "allow_guests_in")

	stop()
	h.Serve()
	h.Serve()
	advanceUntilHeldBack(h, 70*rules.Day) // long enough for the first report's job to be pruned
	if err := h.DB().Prune(t.Context()); err != nil {
		t.Fatal(err)
	}
	advanceUntilHeldBack(h, rules.Day)
	Want(t, "digests", h.CountPosts("Security blockers"), 0)

	h.Leave(Guest, General)
	h.Advance(rules.Day)
	Want(t, "with the guest gone", h.Expect("Security blockers").Channel, General)
	h.Settle()

	h.Join(Guest, General).Ack()
	advanceUntilHeldBack(h, rules.Day)
	h.ExpectNotice(Admin, report+" in 1 channel", "<#CGENERAL>")
	Want(t, "reports", h.CountPosts(report), 2)
}

// advanceUntilHeldBack moves the clock, and waits until a guest has stopped two more digests.
func advanceUntilHeldBack(h *Harness, d time.Duration) {
	h.TB.Helper()
	heldBack := func() int { return strings.Count(h.Log.String(), "has a guest in it") }
	before := heldBack()
	h.Advance(d)
	h.WaitFor("two digests to be held back", func() bool { return heldBack() >= before+2 })
}
