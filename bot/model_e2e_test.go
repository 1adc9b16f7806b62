package bot_test

import (
	"slices"
	"testing"
	"testing/synctest"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

const (
	// The model words the answer to aboutGuide, from the card that has guideTitle.
	aboutGuide = "summarise writing-a-threat-model.md"
	guideTitle = "Guide · revision 1"
	// smallTalk is the reply to a message that no tool answers.
	smallTalk = "I can help with products"
)

func TestCardArrivesWhileTheModelIsAtWork(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testCardArrivesWhileTheModelIsAtWork)
}

func testCardArrivesWhileTheModelIsAtWork(t *testing.T) {
	release := make(chan struct{})
	h, _ := NewSampleWithModel(t, modeltest.After(release, modeltest.Says("Start with a **diagram**.")))
	h.Serve()
	mention := h.Mention(Member, General, aboutGuide)
	h.Expect(guideTitle)
	Want(t, "the sign of work", slices.Contains(h.Working(), mention.TS), true)

	close(release)
	words := h.Expect("Start with a *diagram*.", "Sources: read_document: writing-a-threat-model.md")
	Want(t, "thread", words.ThreadTS, mention.TS)
	Want(t, "signs left", len(h.Working()), 0)
	Want(t, "cards", h.CountPosts(guideTitle), 1)
}

func TestAgentPane(t *testing.T) {
	t.Parallel()
	h, model := NewSampleWithModel(t, modeltest.Says("Hm."), modeltest.Says("Hm."))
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
	h.Expect(smallTalk)
	Want(t, "statuses", h.Calls("agents.sessions.setStatus"), 2)
	Want(t, "reactions", h.Calls("reactions.add"), 0)

	h.Fail("agents.sessions.setStatus", 1, "feature_disabled")
	h.DirectMessage(Reviewer, "ponder", slacktest.InThread(thread))
	h.Expect(smallTalk)
	Want(t, "reactions", h.Calls("reactions.add"), 1)
}

func TestCardThatWentAheadIsNotRepeatedAfterARestart(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testCardThatWentAheadIsNotRepeatedAfterARestart)
}

func testCardThatWentAheadIsNotRepeatedAfterARestart(t *testing.T) {
	h, _ := NewSampleWithModel(t, modeltest.After(nil, nil), modeltest.Says("Here it is."))
	stop := h.Serve()
	h.Mention(Member, General, aboutGuide)
	h.Expect(guideTitle)
	stop()
	h.Serve()
	h.Expect("Here it is.")
	Want(t, "cards", h.CountPosts(guideTitle), 1)
}

func TestMentionThroughTheModel(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	h, model := NewSampleWithModel(t,
		modeltest.After(release, modeltest.Calls("list_products", `{"query": "way"}`)),
		modeltest.Calls("check_assessment_readiness", `{"product_id": "PROD-002"}`),
	)
	h.Serve()

	mention := h.Mention(Member, General, "¿cómo va ese aparato cuyo nombre contiene way?")
	mention.Ack() // while the model has yet to answer
	h.Command(Member, General, "/readiness", "PROD-001")
	h.Expect("READY · CloudSync Pro")
	close(release)

	reply := h.Expect(HubVerdict)
	Want(t, "thread", reply.ThreadTS, mention.TS)
	Want(t, "audience", reply.OnlyFor, "")
	Want(t, "model calls", len(model.Requests()), 2)

	model.Then(modeltest.Says("Start with a diagram. <!here>"))
	h.Mention(Member, General, aboutGuide)
	Want(t, "live tokens", len(h.Expect("Start with a diagram.").Live()), 0)

	model.Then(modeltest.Says("I am a model."))
	h.Command(Member, General, "/prodsec", "who are you, really?")
	Want(t, "a slash question's audience", h.Expect(smallTalk).OnlyFor, Member)
}
