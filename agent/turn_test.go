package agent_test

import (
	"slices"
	"strings"
	"testing"

	"prodsec/agent"
	"prodsec/agent/modeltest"
	"prodsec/agent/route"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func sameChoice(a, b route.Choice) bool { return a.Equal(b.Request) && a.Label == b.Label }

func TestWhatTheRouterSettlesNeedsNoModel(t *testing.T) {
	h, _ := scripted(t)
	h.Do(Admin, "save_product", `{"name": "Partner Hub"}`)
	for question, want := range map[string]string{
		"is PROD-002 ready?":                  readiness + hub,
		"are prod 1 and the gatway ready?":    readiness + cloudSync + " " + readiness + hub,
		"list the products":                   "list_products{}",
		"is PROD-999 ready?":                  readiness + `{"product_id":"PROD-999"} not_found`,
		"is the hub ready?":                   "choices",
		"is Zephyr Mail ready?":               "choices",
		"please accept the payflow sbom":      "choices",
		"how do I write a threat model here?": `search_documents{"query":"how do I write a threat model here?"}`,
	} {
		a, answered := h.AskWithoutModel(h.As(Admin), agent.Question{Text: question})
		if got := describe(a); !answered || got != want {
			t.Errorf("%q: got %s, want %s", question, got, want)
		}
	}
	Same(t, "the note", h.ask("is the gatway ready?").Note, "I took “gatway” to mean IoT Gateway Hub.")
	Same(t, "the unknown name", h.ask("is Zephyr Mail ready?").Unknown, []string{"Zephyr Mail"})
}

func TestWithNoModelOnlyAQuestionWithNothingToOfferFails(t *testing.T) {
	h := start(t, "", "")
	for question, want := range map[string]string{
		aboutHub:                             "choices",
		"cancel ASM-001":                     "choices",
		"tell me a joke":                     "model_off",
		strings.Repeat("is it ready? ", 400): "model_off",
	} {
		Same(t, question, describe(h.ask(question)), want)
	}
	if note := h.ask("tell me a joke").Note; !strings.HasPrefix(note, "I can help with") {
		t.Errorf("the note is %q", note)
	}
}

func TestWhatTheAskerMayNotUseIsRefusedAndNotOffered(t *testing.T) {
	h := start(t, "", "")
	ask := func(text string) agent.Answer { return h.Ask(h.As(Member), agent.Question{Text: text}) }
	for _, question := range []string{"show me control CIS-8.2", "mark DAST failed on PROD-001"} {
		if got := describe(ask(question)); !strings.Contains(got, "forbidden") {
			t.Errorf("%q: got %s", question, got)
		}
	}

	const vague = "controls, more or less, or whatever"
	needsRole := func(c route.Choice) bool {
		tool, _ := h.Gate.Lookup(c.Tool)
		return tool.Needs > tools.Member
	}
	Same(t, "offered to an admin", slices.ContainsFunc(h.ask(vague).Choices, needsRole), true)
	Same(t, "offered to a member", slices.ContainsFunc(ask(vague).Choices, needsRole), false)
}

func TestChoicesThatNameAPartOfTheInventoryArePrivate(t *testing.T) {
	h := start(t, "", "")
	for question, want := range map[string]bool{aboutHub: false, "¿qué controles de NIST faltan todavía?": true} {
		a := h.ask(question)
		Same(t, question, describe(a), "choices")
		Same(t, question+" is private", a.Restricted(), want)
	}
}

func TestFollowUpsUseWhatTheResultsShowed(t *testing.T) {
	h, _ := scripted(t, modeltest.Calls(readiness, hub))
	for _, c := range []struct{ question, want string }{
		{"list the products", "list_products{}"},
		{"is the first one ready?", readiness + cloudSync},
		{aboutHub, readiness + hub},
		{"who owns it?", "get_product_info" + hub},
	} {
		a := h.Ask(h.As(Member), agent.Question{Text: c.question, Conversation: "thread"})
		Same(t, c.question, describe(a), c.want)
	}
}

func TestContextIsBoundedAndHoldsNobodysRestrictedData(t *testing.T) {
	h, model := scripted(t)
	say := func(who tools.Caller, text string) string {
		model.Restart(modeltest.Says("Hm."))
		h.Ask(h.As(who), agent.Question{Text: text, Conversation: "thread"})
		return model.Requests()[0].Messages[1].Content
	}
	private := h.Ask(h.As(Alice), agent.Question{Text: "history of PROD-001", Conversation: "thread"})
	Same(t, "the history is restricted", private.Restricted(), true)
	for who, sees := range map[tools.Caller]bool{Bob: false, Alice: true} {
		if prompt := say(who, openEnded); strings.Contains(prompt, "history") != sees {
			t.Errorf("%s's prompt is %q", who.Email, prompt)
		}
	}

	var prompt string
	for range 12 {
		prompt = say(Bob, strings.Repeat("ponder ", 500))
	}
	if len(prompt) > 3500+2000 {
		t.Errorf("the prompt has grown to %d bytes", len(prompt))
	}
}
