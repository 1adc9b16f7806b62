package bot_test

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
)

func TestEachMessageIsAnsweredOnce(t *testing.T) {
	t.Parallel()
	h := NewSample(t, Roles)
	stop := h.Serve()
	mention := h.Mention(Member, General, "is the gateway ready?")
	h.Redeliver(mention, 0).Ack()
	h.Expect("I took “gateway” to mean IoT Gateway Hub", HubVerdict)
	h.Mention(Member, General, "is the gateway ready now?", slacktest.Edited(mention.TS)).Ack()
	h.Mention(Member, General, "is the gateway ready?", slacktest.FromBot()).Ack()

	direct := h.DirectMessage(Member, "is PROD-002 ready?")
	Want(t, "direct reply", h.Expect(HubVerdict).Channel, h.DM(Member))
	h.DirectMessage(Member, "is PROD-002 ready??", slacktest.Edited(direct.TS)).Ack()

	stop()
	h.Advance(6 * time.Minute)
	h.Serve()
	h.Redeliver(mention, 3).Ack()
	Want(t, "messages", len(h.Settle()), 2)
}

func TestDroppedSocketLosesNothing(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.DropSocket()
	h.Mention(Member, General, "is PROD-002 ready?")
	h.Expect(HubVerdict)
	h.Disconnect("refresh_requested")
	h.Mention(Member, General, "is PROD-001 ready?")
	h.Expect("READY · CloudSync Pro")
	Want(t, "sockets", h.Connections(), 3)
	Want(t, "messages", len(h.Settle()), 2)
}

func TestDeliveryFaultsGiveOneReply(t *testing.T) {
	t.Parallel()
	const post = "chat.postMessage"
	for name, c := range map[string]struct {
		inject func(*Harness)
		then   string // the method whose call shows that the fault is over
		calls  int
	}{
		"429":                    {func(h *Harness) { h.RateLimit(post, 1, time.Second) }, post, 2},
		"429 on the user":        {func(h *Harness) { h.RateLimit("users.info", 1, time.Second) }, post, 1},
		"500":                    {func(h *Harness) { h.FailStatus(post, 1, 500) }, post, 2},
		"a post that times out":  {func(h *Harness) { h.TimeOut(post, time.Minute) }, "conversations.replies", 1},
		"a reply that is lost":   {func(h *Harness) { h.LoseReply(post, 1) }, "conversations.replies", 1},
		"blocks that are turned": {func(h *Harness) { h.Fail(post, 1, "invalid_blocks") }, post, 2},
		"a channel that says no": {func(h *Harness) { h.Fail(post, 1, "restricted_action") }, "conversations.open", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				h := ServeSample(t, Roles)
				c.inject(h)
				h.Mention(Member, General, "is PROD-002 ready?")
				h.Expect(HubVerdict)
				h.WaitCalls(c.then, c.calls)
				Want(t, "replies", h.CountPosts(HubVerdict), 1)
			})
		})
	}
}

func TestUnknownEnvelopesAreAcknowledged(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.SendRaw("novelty", `{}`).Ack()
	h.SendRaw("events_api", `{"type": "event_callback", "event": {"type": "novelty", "user": {"id": 1}}}`).Ack()
	h.SendRaw("events_api", `{"type": "event_callback", "event": {
		"type": "message", "channel_type": "im", "channel": "`+h.DM(Member)+`", "ts": "1.1",
		"user": "UMEMBER", "text": "is PROD-002 ready?",
		"blocks": [{"type": "actions", "elements": [{"type": "novelty"}]}]
	}}`).Ack()
	h.Expect(HubVerdict)
}

func TestDoubtIsNeitherSilentNorRepeated(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testDoubtIsNeitherSilentNorRepeated)
}

func testDoubtIsNeitherSilentNorRepeated(t *testing.T) {
	h := ServeSample(t, Roles)
	h.LoseReply("chat.postEphemeral", 1)
	h.Mention(Alice, General, "evidence for PROD-001")
	Want(t, "the note's audience", h.Expect("did not confirm").Channel, h.DM(Alice))

	h.LoseReply("chat.postMessage", 1)
	h.Fail("conversations.replies", 1, "missing_scope")
	h.Mention(Bob, General, "is PROD-002 ready?")
	Want(t, "the note's audience", h.Expect("did not confirm").Channel, h.DM(Bob))
	Want(t, "replies", h.CountPosts("READY · CloudSync")+h.CountPosts(HubVerdict), 2)
}

func TestOnePersonsFloodDoesNotStarveAnother(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testOnePersonsFloodDoesNotStarveAnother)
}

func testOnePersonsFloodDoesNotStarveAnother(t *testing.T) {
	h := ServeSample(t, Roles)
	h.Delay("chat.postMessage", 200*time.Millisecond)
	const flood = 80
	for range flood {
		h.Mention(Bob, General, "help").Ack()
	}
	asked := h.Mention(Alice, General, "help")
	h.ExpectInThread(asked.TS)

	place := slices.IndexFunc(h.Messages(), func(m slacktest.Message) bool { return m.ThreadTS == asked.TS })
	if place >= flood-4 {
		t.Errorf("Alice's reply came after %d of Bob's", place)
	}
}

func TestAJobThatKeepsFailingIsSetAsideAndItsAskerTold(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testAJobThatKeepsFailingIsSetAsideAndItsAskerTold)
}

func testAJobThatKeepsFailingIsSetAsideAndItsAskerTold(t *testing.T) {
	h := ServeSample(t, Roles)
	h.Settle()
	lookUps := h.Calls("users.info")
	h.Fail("users.info", 5, "internal_error")
	h.Mention(Member, General, "is PROD-001 ready?")
	h.WaitCalls("users.info", lookUps+5)
	Want(t, "audience", h.Expect("Something went wrong").OnlyFor, Member)

	h.Drain()
	h.Command(Admin, General, "/prodsec", "status")
	h.Expect("question", "1 set aside")
}

func TestAnEditOfAPrunedMessageIsNotAnsweredAgain(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	monthOld := fmt.Sprintf("%d.000100", time.Now().Add(-31*rules.Day).Unix())
	h.Mention(Member, General, "is PROD-001 ready?", slacktest.Edited(monthOld)).Ack()
	Want(t, "replies", h.CountPosts("READY"), 0)
}
