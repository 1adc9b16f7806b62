package bot_test

import (
	"strings"
	"testing"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
)

func TestAppsMaySpeakForPeopleButBotsGetNoAnswer(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	asked := h.Mention(Member, General, "is PROD-002 ready?", slacktest.ThroughApp())
	Want(t, "thread", h.Expect(HubVerdict).ThreadTS, asked.TS)
	h.DirectMessage(Member, "is PROD-002 ready?", slacktest.ThroughApp())
	Want(t, "channel", h.Expect(HubVerdict).Channel, h.DM(Member))

	h.Mention(Member, General, "is PROD-002 ready?", slacktest.FromBot()).Ack()
	h.Mention(Member, General, "test credentials for PROD-002: swordfish", slacktest.FromBot()).Ack()
	h.Mention("USLACKBOT", General, "is PROD-002 ready?").Ack()
	h.Mention("UNOBODY", General, "is PROD-002 ready?", slacktest.ThroughApp()).Ack()
	Want(t, "messages", len(h.Settle()), 2)
}

func TestLoopWithAnAppThatAnswersForAPersonEnds(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	const tooMany = "an app sends too many messages"
	for turns := 0; ; turns++ {
		h.DirectMessage(Member, "help", slacktest.ThroughApp()).Ack()
		if strings.Contains(h.Log.String(), tooMany) {
			break
		}
		h.Expect("What you can ask")
		if turns == 30 {
			t.Fatal("the bot is still answering")
		}
	}
	h.DirectMessage(Member, "is PROD-002 ready?")
	h.Expect(HubVerdict)
}
