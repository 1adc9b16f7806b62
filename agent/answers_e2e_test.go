package agent_test

import (
	"testing"
	"time"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	"prodsec/bot/terminal"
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
	var calls []string
	for _, id := range []string{"PROD-001", "PROD-002", "PROD-003", "PROD-005"} {
		calls = append(calls, readiness, `{"product_id": "`+id+`"}`)
	}
	h, _ := NewSampleWithModel(t, modeltest.Calls(calls...))
	out := Decode[terminal.Transcript](
		t,
		h.MustRun("ask", "--json", "are cloudsync, the hub, payflow and ledger ready?"),
	)
	WantText(t, "the answer", out.Reply, "NOT READY · PayFlow", "READY · CloudSync", "READY · Ledger", HubVerdict)
}

func TestARefusedPartOfAQuestionIsShown(t *testing.T) {
	t.Parallel()
	both := modeltest.Calls(readiness, `{"product_id": "PROD-999"}`, readiness, `{"product_id": "PROD-001"}`)
	h, _ := NewSampleWithModel(t, both)

	const forTheModel = "¿están listos PROD-999 y PROD-001 hoy mismo?"
	for _, question := range []string{"are PROD-999 and PROD-001 ready?", forTheModel} {
		status, stdout, _ := h.Run("ask", question)
		Want(t, question, status, cli.ExitError)
		WantText(t, question, stdout, "PROD-999", "READY · CloudSync")
	}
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
		h.Ask("tell me a joke")

		sent := model.Requests()[0] // as decoded from the wire
		if sent.KeepAlive == nil || sent.KeepAlive.Duration != keepAlive {
			t.Errorf("%q: keep_alive is %v, want %v", settings, sent.KeepAlive, keepAlive)
		}
		Want[any](t, "presence_penalty", sent.Options["presence_penalty"], 0.0)
	}
}
