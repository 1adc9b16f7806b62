//go:build ollama

package agent_test

import (
	"os"
	"slices"
	"testing"

	"prodsec/bot/terminal"
	. "prodsec/cmd/bot/clitest"
)

// TestRealModel runs the loop against the server that scripts/with-ollama starts.
// It checks the plumbing, not how well a small model answers.
func TestRealModel(t *testing.T) {
	h := NewHarness(t, "")
	for _, name := range []string{"OLLAMA_HOST", "OLLAMA_MODEL"} {
		h.Env[name] = os.Getenv(name)
		if h.Env[name] == "" {
			t.Fatalf("%s is not set; run this through scripts/with-ollama", name)
		}
	}
	h.MustRun("init", "--demo")

	loops := 0
	// The router cannot answer these, so they go to the model.
	for _, question := range []string{
		"¿Está listo PROD-002 para las pruebas?",
		"Ist PROD-001 schon bereit für die Prüfung?",
		"¿Qué productos de Alice están bloqueados?",
	} {
		_, stdout, stderr := h.Run("ask", "--json", question)
		answer := Decode[terminal.Transcript](t, stdout)
		if answer.ModelCalls == 0 {
			t.Fatalf("%s never reached the model:\n%s%s", question, stdout, stderr)
		}
		t.Logf("%s\n%d model calls\n%s%.400s", question, answer.ModelCalls, stderr, answer.Reply)
		gotResult := slices.ContainsFunc(answer.Calls, func(c terminal.CallRecord) bool { return c.Result != nil })
		if gotResult {
			loops++
		}
	}
	if loops == 0 {
		t.Error("the model never made a call that was shown")
	}

	h.Env["OLLAMA_MODEL"] = "absent"
	_, stdout, _ := h.Run("ask", "¿y ahora qué hacemos?")
	WantText(t, "with a missing model", stdout, "ollama pull absent")
}
