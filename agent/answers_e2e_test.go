package agent_test

import (
	"testing"
	"time"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	"prodsec/cmd/bot/cli"
	. "prodsec/cmd/bot/clitest"
)

func TestFollowUpSurvivesARestart(t *testing.T) {
	t.Parallel()
	h := NewSample(t, Roles)
	stop := h.Serve()
	thread := h.Mention(Member, General, "is cloudsync ready?").TS
	h.Expect("READY · CloudSync Pro")
	stop()
	h.Serve()
	h.Mention(Bob, General, "and the gateway?", slacktest.InThread(thread))
	h.Expect(HubVerdict)
	h.Mention(Member, General, "who owns the other one?", slacktest.InThread(thread))
	h.Expect("alice@example.com")
	h.Mention(Member, General, "who owns it?")
	h.Expect("Which product")
}

func TestNoVerdictGoesMissingAmongMany(t *testing.T) {
	t.Parallel()
	h := NewSample(t, "")
	out := h.Ask("are payflow, cloudsync, ledger and route planner ready?")
	WantText(t, "the answer", out, "NOT READY · PayFlow", "READY · CloudSync", "READY · Ledger", "READY · Route")
}

func TestARefusedPartOfAQuestionIsShown(t *testing.T) {
	t.Parallel()
	const readiness = "check_assessment_readiness"
	both := modeltest.Calls(readiness, `{"product_id": "PROD-999"}`, readiness, `{"product_id": "PROD-001"}`)
	h, _ := NewSampleWithModel(t, both, modeltest.Says("Hm."), both, modeltest.Says("Hm."))

	status, stdout, _ := h.Run("ask", "are PROD-999 and PROD-001 ready?")
	Want(t, "by the planner", status, cli.ExitError)
	WantText(t, "by the planner", stdout, "PROD-999", "READY · CloudSync")
	WantText(t, "by the model", h.Ask("ponder PROD-999 and PROD-001"), "PROD-999", "READY · CloudSync")
	WantNoText(t, "the model's own slip", h.Ask("ponder"), "PROD-999")
}

func TestModelStaysLoadedAndHasNoPenalty(t *testing.T) {
	t.Parallel()
	for settings, keepAlive := range map[string]time.Duration{
		"":                          24 * time.Hour,
		"ollama: {keep_alive: 10m}": 10 * time.Minute,
		"ollama: {keep_alive: 0s}":  0,
	} {
		h := NewHarness(t, settings)
		model := h.UseModel(modeltest.Says("Hm."))
		h.MustRun("init")
		h.Ask("ponder")

		sent := model.Requests()[0] // as decoded from the wire
		if sent.KeepAlive == nil || sent.KeepAlive.Duration != keepAlive {
			t.Errorf("%q: keep_alive is %v, want %v", settings, sent.KeepAlive, keepAlive)
		}
		Want[any](t, "presence_penalty", sent.Options["presence_penalty"], 0.0)
	}
}
