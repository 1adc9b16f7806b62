package main

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot"
	"prodsec/bot/slacktest"
	"prodsec/rules"
)

const stopped = "I did not post the digest"

// audienceIn mentions the bot, and returns who alone can see the answer, if anyone.
func (o *office) audienceIn(channel string) string {
	o.tb.Helper()
	o.Mention(member, channel, "is PROD-002 ready?")
	return o.hears(hubVerdict).OnlyFor
}

// crowd adds so many members that a channel's list has several pages.
func (o *office) crowd() {
	for i := range 2500 {
		o.AddUser(slacktest.User{ID: fmt.Sprintf("UCROWD%04d", i)})
	}
}

// withTheLastManifest leaves the app with no event about people, and no scope to look into DMs.
func (o *office) withTheLastManifest() {
	o.SetEvents("app_home_opened", "app_mention", "message.im")
	o.SetScopes(slices.DeleteFunc(slices.Clone(bot.Scopes), func(s string) bool { return s == "im:read" || s == "mpim:read" })...)
}

func TestNothingIsPostedWhereAGuestReads(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	o.AddUser(slacktest.User{ID: "USINGLE", Guest: true, SingleChannel: true})
	o.AddChannel(slacktest.Channel{ID: "CGROUP", Name: "mpdm-mo--guest-1", GroupDM: true})
	o.AddChannel(slacktest.Channel{ID: "CPRIVATE", Name: "private", Private: true})
	for channel, who := range map[string]string{general: guest, "CPRIVATE": "USINGLE", "CGROUP": outsider} {
		want(t, channel+" before", o.audienceIn(channel), "")
		o.Join(who, channel)
		want(t, channel+" with a guest", o.audienceIn(channel), member)

		o.Command(member, channel, "/readiness", "PROD-002")
		o.Click(member, o.hears(hubVerdict), "Share in channel")
		want(t, "a refused share", o.hears("has a guest in it").OnlyFor, member)
		o.Mention(reviewer, channel, "digest on")
		want(t, "a refused digest", o.hears("has a guest in it").OnlyFor, reviewer)

		o.Leave(who, channel)
		want(t, channel+" after", o.audienceIn(channel), "")
	}
	want(t, "shared cards", o.posted("Shared by"), 0)
}

func TestSettingsAllowGuestsButNoOtherOrganisation(t *testing.T) {
	t.Parallel()
	o := newOffice(t, roles+"allow_guests_in: ['#general', CSECURITY, CPARTNERS]\ndigests: [{channel: CSECURITY}]")
	o.AddChannel(slacktest.Channel{ID: "COTHER", Name: "other"})
	o.must("init", "--demo")
	o.serve()
	for channel, audience := range map[string]string{general: "", security: "", partners: member, "COTHER": member} {
		o.Join(guest, channel).Ack()
		want(t, channel, o.audienceIn(channel), audience)
	}
	o.must("digest", "--post")
	want(t, "the digest's channel", o.hears("Security blockers").Channel, security)
}

func TestLargeChannelCostsFewCallsAndEveryReplicaSeesANewGuest(t *testing.T) {
	t.Parallel()
	o := sampleOffice(t, roles)
	o.crowd()
	o.serve()
	o.waitFor("both replicas", func() bool { return o.Connections() == 2 })
	answers := func(what, audience string) {
		t.Helper()
		for range 6 {
			want(t, what, o.audienceIn(general), audience)
		}
	}
	answers("at first", "")
	for method, most := range map[string]int{"users.info": 4, "users.list": 24, "conversations.members": 12} {
		if o.Calls(method) > most {
			t.Errorf("%d calls of %s", o.Calls(method), method)
		}
	}

	o.ChangeUser(slacktest.User{ID: "UCROWD2400", Guest: true}).Ack()
	answers("once a member has become a guest", member)
	o.ChangeUser(slacktest.User{ID: "UCROWD2400", Guest: true, Deleted: true}).Ack()
	answers("once they are deactivated", "")

	o.AddUser(slacktest.User{ID: "UCROWD0001", Deleted: true}) // so that the count stays the same
	o.AddUser(slacktest.User{ID: "UNEW", Guest: true})
	o.Join("UNEW", general).Ack()
	answers("once a new guest has joined", member)
}

func TestChannelWhoseMembersCannotBeLearntGetsNothing(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*office){
		"members refused":  func(o *office) { o.Fail("conversations.members", 1, "missing_scope") },
		"members fail":     func(o *office) { o.FailStatus("conversations.members", 1, 500) },
		"users refused":    func(o *office) { o.Fail("users.list", 1, "accesslimited") },
		"users are slow":   func(o *office) { o.Delay("users.list", time.Minute) },
		"a hidden account": func(o *office) { o.Join("UNOBODY", general) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				o := sampleOffice(t, roles)
				spoil(o)
				want(t, "audience", o.audienceIn(general), member)
			})
		})
	}
}

func TestRateLimitOnMembersOnlyDelaysTheReply(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testRateLimitOnMembersOnlyDelaysTheReply)
}

func testRateLimitOnMembersOnlyDelaysTheReply(t *testing.T) {
	o := sampleOffice(t, roles)
	o.RateLimit("conversations.members", 1, time.Second)
	want(t, "audience", o.audienceIn(general), "")
}

func TestAppWithTheLastManifestIsSafe(t *testing.T) {
	t.Parallel()
	o := newOffice(t, roles+"digests: [{channel: CGENERAL}]")
	o.withTheLastManifest()
	o.AddChannel(slacktest.Channel{ID: "CGROUP", Name: "mpdm-mo--bob-1", GroupDM: true})
	o.must("init", "--demo")
	o.serve()
	want(t, "a group DM", o.audienceIn("CGROUP"), member)
	want(t, "a small channel", o.audienceIn(security), "")
	o.Join(guest, security)
	want(t, "a small channel with a guest", o.audienceIn(security), member)
	o.crowd()
	want(t, "a large channel", o.audienceIn(general), "")
	o.Join(guest, general)
	want(t, "a large channel with a guest", o.audienceIn(general), member)

	failed := o.failures()
	if !hasAll(failed["Scopes"], "im:read, mpim:read", "events") || !hasAll(failed["Digest channel CGENERAL"], "guest", "allow_guests_in") {
		t.Errorf("doctor says %q", failed)
	}
}

func TestAdminsHearOnceOfDigestsThatAGuestStops(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testAdminsHearOnceOfDigestsThatAGuestStops)
}

func testAdminsHearOnceOfDigestsThatAGuestStops(t *testing.T) {
	o := newOffice(t, "roles: {admins: [UADMIN, UGUEST]}\ndigests: [{channel: '#general', schedule: '@daily'}]\nteam_digest: {schedule: '@daily'}")
	o.AddChannel(slacktest.Channel{ID: "CHUB", Name: "hub"})
	o.AddChannel(slacktest.Channel{ID: "CAWAY", Name: "away", BotAbsent: true})
	o.must("init", "--demo")
	o.must("call", "save_product", `{"product_id": "PROD-002", "channel": "#hub"}`)
	o.must("call", "save_product", `{"product_id": "PROD-003", "channel": "#away"}`)
	for _, channel := range []string{general, "CHUB", "CAWAY"} {
		o.Join(guest, channel)
	}
	heldBack := func(days time.Duration) {
		t.Helper()
		count := func() int { return strings.Count(o.log.String(), "has a guest in it") }
		before := count()
		o.Advance(days * rules.Day)
		o.waitFor("two digests to be held back", func() bool { return count() >= before+2 })
	}
	stop := o.serve()
	o.settle()
	heldBack(1)
	o.tells(ada, stopped+" in 2 channels", "<#CGENERAL> has a guest", "<#CHUB> has a guest", "allow_guests_in")

	stop()
	o.serve()
	o.serve()
	heldBack(70) // by when the first report's job has been pruned
	if err := o.database().Prune(t.Context()); err != nil {
		t.Fatal(err)
	}
	heldBack(1)
	want(t, "digests", o.posted("Security blockers"), 0)

	o.Leave(guest, general)
	o.Advance(rules.Day)
	want(t, "with the guest gone", o.hears("Security blockers").Channel, general)
	o.settle()
	o.Join(guest, general).Ack()
	heldBack(1)
	o.tells(ada, stopped+" in 1 channel", "<#CGENERAL>")
	want(t, "reports", o.posted(stopped), 2)
}
