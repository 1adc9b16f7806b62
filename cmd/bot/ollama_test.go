//go:build ollama

package main

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"

	"prodsec/bot/terminal"
)

// TestRealModel runs the loop against the server that scripts/with-ollama starts.
// It checks the plumbing, not how well a small model answers.
func TestRealModel(t *testing.T) {
	o := newOffice(t, "")
	for _, name := range []string{"OLLAMA_HOST", "OLLAMA_MODEL"} {
		if o.env[name] = os.Getenv(name); o.env[name] == "" {
			t.Fatalf("%s is not set; run this through scripts/with-ollama", name)
		}
	}
	o.must("init", "--demo")

	loops := 0
	// Each has words that the planner does not know, so that it goes to the model.
	for _, question := range []string{
		"Use the get_product_info tool with product_id PROD-001, then say what it found.",
		"Whom would I congratulate on PROD-001?",
		"Summarise the status of ASM-001 in a single cheerful sentence.",
	} {
		_, stdout, stderr := o.run("ask", "--json", question)
		var answer terminal.Transcript
		if err := json.Unmarshal([]byte(stdout), &answer); err != nil || answer.ModelCalls == 0 {
			t.Fatalf("%s\n%v\n%s%s", question, err, stdout, stderr)
		}
		t.Logf("%s\n%d model calls\n%s%.400s", question, answer.ModelCalls, stderr, answer.Reply)
		if answer.ModelCalls > 1 && slices.ContainsFunc(answer.Calls, func(c terminal.CallRecord) bool { return c.Result != nil }) {
			loops++
		}
	}
	if loops == 0 {
		t.Error("the model never called a tool and got its result back")
	}

	o.env["OLLAMA_MODEL"] = "absent"
	if _, stdout, _ := o.run("ask", "what now?"); !strings.Contains(stdout, "ollama pull absent") {
		t.Errorf("with a missing model: %s", stdout)
	}
}
