package bot_test

import (
	"slices"
	"testing"
	"testing/synctest"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

func TestCardArrivesWhileTheModelIsAtWork(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testCardArrivesWhileTheModelIsAtWork)
}

func testCardArrivesWhileTheModelIsAtWork(t *testing.T) {
	release := make(chan struct{})
	h, _ := NewSampleWithModel(t,
		modeltest.Calls("check_assessment_readiness", `{"product_id": "PROD-002"}`),
		modeltest.After(release, modeltest.Says("It needs an **SBOM**.")),
	)
	h.Serve()
	mention := h.Mention(Member, General, "ponder the gateway")
	h.Expect(HubVerdict)
	Want(t, "the sign of work", slices.Contains(h.Working(), mention.TS), true)

	close(release)
	words := h.Expect("It needs an *SBOM*.", "Sources: check_assessment_readiness: PROD-002")
	Want(t, "thread", words.ThreadTS, mention.TS)
	Want(t, "signs left", len(h.Working()), 0)
	Want(t, "cards", h.CountPosts(HubVerdict), 1)
}

func TestAgentPane(t *testing.T) {
	t.Parallel()
	h, model := NewSampleWithModel(t, modeltest.Says("One."), modeltest.Says("Two."))
	h.Serve()
	h.OpenMessages(Reviewer)
	h.WaitCalls("assistant.threads.setSuggestedPrompts", 1)
	thread := h.DirectMessage(Reviewer, "help").TS
	for _, prompt := range h.Prompts() {
		h.DirectMessage(Reviewer, prompt)
		h.Expect("Sources: ")
	}
	Want(t, "prompts that need no model", len(h.Prompts())-len(model.Requests()), 4)

	h.DirectMessage(Reviewer, "ponder", slacktest.InThread(thread))
	h.Expect("One.")
	Want(t, "statuses", h.Calls("agents.sessions.setStatus"), 2)
	Want(t, "reactions", h.Calls("reactions.add"), 0)

	h.Fail("agents.sessions.setStatus", 1, "feature_disabled")
	h.DirectMessage(Reviewer, "ponder", slacktest.InThread(thread))
	h.Expect("Two.")
	Want(t, "reactions", h.Calls("reactions.add"), 1)
}

func TestCardThatWentAheadIsNotRepeatedAfterARestart(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testCardThatWentAheadIsNotRepeatedAfterARestart)
}

func testCardThatWentAheadIsNotRepeatedAfterARestart(t *testing.T) {
	look := modeltest.Calls("check_assessment_readiness", `{"product_id": "PROD-002"}`)
	h, _ := NewSampleWithModel(t, look, modeltest.After(nil, nil), look, modeltest.Says("Here it is."))
	stop := h.Serve()
	h.Mention(Member, General, "ponder the gateway")
	h.Expect(HubVerdict)
	stop()
	h.Serve()
	h.Expect("Here it is.")
	Want(t, "cards", h.CountPosts(HubVerdict), 1)
}

func TestMentionThroughTheModel(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	h, model := NewSampleWithModel(t,
		modeltest.After(release, modeltest.Calls("list_products", `{"query": "embedded"}`)),
		modeltest.Calls("check_assessment_readiness", `{"product_id": "PROD-002"}`),
		modeltest.Says("The hub still owes five things. <!here>"),
	)
	h.Serve()

	mention := h.Mention(Member, General, "how is our newest box doing, security-wise?")
	mention.Ack() // while the model has yet to answer
	h.Command(Member, General, "/readiness", "PROD-001")
	h.Expect("READY · CloudSync Pro")
	close(release)

	reply := h.Expect("still owes five things", HubVerdict)
	Want(t, "thread", reply.ThreadTS, mention.TS)
	Want(t, "audience", reply.OnlyFor, "")
	Want(t, "live tokens", len(reply.Live()), 0)
	Want(t, "model calls", len(model.Requests()), 3)

	model.Then(modeltest.Says("I can help with assessments."))
	h.Command(Member, General, "/prodsec", "who are you, really?")
	Want(t, "a slash question's audience", h.Expect("I can help with assessments.").OnlyFor, Member)
}
