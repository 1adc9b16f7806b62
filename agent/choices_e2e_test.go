package agent_test

import (
	"testing"

	"prodsec/bot/terminal"
	. "prodsec/cmd/bot/clitest"
)

func TestChoicesOnTheCommandLine(t *testing.T) {
	t.Parallel()
	const question = "is the gateway ready?"
	h := NewSample(t, "")
	h.Call("save_product", `{"name": "Payment Gateway"}`)

	_, stdout, _ := h.Run("ask", "--json", question)
	choices := Decode[terminal.Transcript](t, stdout).Choices
	if len(choices) != 2 {
		t.Fatalf("got %s, want two choices", stdout)
	}
	Want(t, "the first choice's tool", choices[0].Tool, "check_assessment_readiness")
	WantText(t, "the first choice's arguments", string(choices[0].Arguments), "PROD-002")

	WantText(
		t,
		"the first",
		h.Chat(question, "1"),
		"1. Readiness: IoT Gateway Hub",
		"2. Readiness: Payment Gateway",
		HubVerdict,
	)
	WantNoText(t, "the second", h.Chat(question, "2"), HubVerdict)
	WantText(t, "out of range", h.Chat(question, "3", "1"), "There is no choice 3.", HubVerdict)
	WantText(t, "a follow-up", h.Chat(question, "1", "who owns it?"), "bob@example.com")
	WantNoText(t, "after another question", h.Chat(question, "is PROD-001 ready?", "1"), HubVerdict)
}
