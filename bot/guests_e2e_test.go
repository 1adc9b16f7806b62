package bot_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot"
	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

// audienceIn mentions the bot, and returns who alone can see the answer, if anyone.
func audienceIn(h *Harness, channel string) string {
	h.TB.Helper()
	h.Mention(Member, channel, "is PROD-002 ready?")
	return h.Expect(HubVerdict).OnlyFor
}

// addCrowd adds so many members that a channel's list has several pages.
func addCrowd(h *Harness) {
	for i := range 2500 {
		h.AddUser(slacktest.User{ID: fmt.Sprintf("UCROWD%04d", i)})
	}
}

// useOldManifest leaves the app with no event about people, and no scope to look into DMs.
func useOldManifest(h *Harness) {
	h.SetEvents("app_home_opened", "app_mention", "message.im")
	isNew := func(scope string) bool { return scope == "im:read" || scope == "mpim:read" }
	h.SetScopes(slices.DeleteFunc(slices.Clone(bot.Scopes), isNew)...)
}

func TestNothingIsPostedWhereAGuestReads(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.AddUser(slacktest.User{ID: "USINGLE", Guest: true, SingleChannel: true})
	h.AddChannel(slacktest.Channel{ID: "CGROUP", Name: "mpdm-mo--guest-1", GroupDM: true})
	h.AddChannel(slacktest.Channel{ID: "CPRIVATE", Name: "private", Private: true})
	for channel, who := range map[string]string{General: Guest, "CPRIVATE": "USINGLE", "CGROUP": Outsider} {
		Want(t, channel+" before", audienceIn(h, channel), "")
		h.Join(who, channel)
		Want(t, channel+" with a guest", audienceIn(h, channel), Member)

		h.Command(Member, channel, "/readiness", "PROD-002")
		h.Click(Member, h.Expect(HubVerdict), "Share in channel")
		Want(t, "a refused share", h.Expect("has a guest in it").OnlyFor, Member)
		h.Mention(Reviewer, channel, "digest on")
		Want(t, "a refused digest", h.Expect("has a guest in it").OnlyFor, Reviewer)

		h.Leave(who, channel)
		Want(t, channel+" after", audienceIn(h, channel), "")
	}
	Want(t, "shared cards", h.CountPosts("Shared by"), 0)
}

func TestSettingsAllowGuestsButNoOtherOrganisation(t *testing.T) {
	t.Parallel()
	h := NewSample(t, Roles+"allow_guests_in: ['#general', CSECURITY, CPARTNERS]\ndigests: [{channel: CSECURITY}]")
	h.AddChannel(slacktest.Channel{ID: "COTHER", Name: "other"})
	h.Serve()
	for channel, audience := range map[string]string{General: "", Security: "", Partners: Member, "COTHER": Member} {
		h.Join(Guest, channel).Ack()
		Want(t, channel, audienceIn(h, channel), audience)
	}
	h.MustRun("digest", "--post")
	Want(t, "the digest's channel", h.Expect("Security blockers").Channel, Security)
}

func TestLargeChannelCostsFewCallsAndEveryReplicaSeesANewGuest(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	addCrowd(h)
	h.Serve()
	h.WaitFor("both replicas", func() bool { return h.Connections() == 2 })
	answers := func(what, audience string) {
		t.Helper()
		for range 6 {
			Want(t, what, audienceIn(h, General), audience)
		}
	}

	answers("at first", "")
	for method, most := range map[string]int{"users.info": 4, "users.list": 24, "conversations.members": 12} {
		if h.Calls(method) > most {
			t.Errorf("%d calls of %s", h.Calls(method), method)
		}
	}

	h.ChangeUser(slacktest.User{ID: "UCROWD2400", Guest: true}).Ack()
	answers("once a member has become a guest", Member)
	h.ChangeUser(slacktest.User{ID: "UCROWD2400", Guest: true, Deleted: true}).Ack()
	answers("once they are deactivated", "")

	h.AddUser(slacktest.User{ID: "UCROWD0001", Deleted: true}) // so that the count stays the same
	h.AddUser(slacktest.User{ID: "UNEW", Guest: true})
	h.Join("UNEW", General).Ack()
	answers("once a new guest has joined", Member)
}

func TestChannelWhoseMembersCannotBeLearntGetsNothing(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*Harness){
		"members refused":  func(h *Harness) { h.Fail("conversations.members", 1, "missing_scope") },
		"members fail":     func(h *Harness) { h.FailStatus("conversations.members", 1, 500) },
		"users refused":    func(h *Harness) { h.Fail("users.list", 1, "accesslimited") },
		"users are slow":   func(h *Harness) { h.Delay("users.list", time.Minute) },
		"a hidden account": func(h *Harness) { h.Join("UNOBODY", General) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				h := ServeSample(t, Roles)
				spoil(h)
				Want(t, "audience", audienceIn(h, General), Member)
			})
		})
	}
}

func TestRateLimitOnMembersOnlyDelaysTheReply(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testRateLimitOnMembersOnlyDelaysTheReply)
}

func testRateLimitOnMembersOnlyDelaysTheReply(t *testing.T) {
	h := ServeSample(t, Roles)
	h.RateLimit("conversations.members", 1, time.Second)
	Want(t, "audience", audienceIn(h, General), "")
}

func TestAppWithTheLastManifestIsSafe(t *testing.T) {
	t.Parallel()
	h := NewSample(t, Roles+"digests: [{channel: CGENERAL}]")
	useOldManifest(h)
	h.AddChannel(slacktest.Channel{ID: "CGROUP", Name: "mpdm-mo--bob-1", GroupDM: true})
	h.Serve()

	Want(t, "a group DM", audienceIn(h, "CGROUP"), Member)
	Want(t, "a small channel", audienceIn(h, Security), "")
	h.Join(Guest, Security)
	Want(t, "a small channel with a guest", audienceIn(h, Security), Member)

	addCrowd(h)
	Want(t, "a large channel", audienceIn(h, General), "")
	h.Join(Guest, General)
	Want(t, "a large channel with a guest", audienceIn(h, General), Member)

	failed := h.Doctor()
	WantText(t, "doctor on the scopes", failed["Scopes"], "im:read, mpim:read", "events")
	WantText(t, "doctor on the channel", failed["Digest channel CGENERAL"], "guest", "allow_guests_in")
}
