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
	// Each has words that the planner does not know, so that it goes to the model.
	for _, question := range []string{
		"Use the get_product_info tool with product_id PROD-001, then say what it found.",
		"Whom would I congratulate on PROD-001?",
		"Summarise the status of ASM-001 in a single cheerful sentence.",
	} {
		_, stdout, stderr := h.Run("ask", "--json", question)
		answer := Decode[terminal.Transcript](t, stdout)
		if answer.ModelCalls == 0 {
			t.Fatalf("%s never reached the model:\n%s%s", question, stdout, stderr)
		}
		t.Logf("%s\n%d model calls\n%s%.400s", question, answer.ModelCalls, stderr, answer.Reply)
		gotResult := slices.ContainsFunc(answer.Calls, func(c terminal.CallRecord) bool { return c.Result != nil })
		if answer.ModelCalls > 1 && gotResult {
			loops++
		}
	}
	if loops == 0 {
		t.Error("the model never called a tool and got its result back")
	}

	h.Env["OLLAMA_MODEL"] = "absent"
	_, stdout, _ := h.Run("ask", "what now?")
	WantText(t, "with a missing model", stdout, "ollama pull absent")
}
