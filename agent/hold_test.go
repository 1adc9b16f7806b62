package agent_test

import (
	"slices"
	"strings"
	"testing"

	"prodsec/agent"
	"prodsec/agent/modeltest"
	"prodsec/agent/route"
	. "prodsec/tools/toolstest"
)

const (
	list           = "list_products"
	blockedOfAlice = list + `{"blocked":true,"owner":"Alice Chen"}`
)

// guessesOf returns the choices that an answer has only because of the model.
func guessesOf(t *testing.T, question string, a agent.Answer) []string {
	t.Helper()
	withoutModel := start(t, "", "").ask(question).Choices
	var guesses []string
	for _, c := range a.Choices {
		if !slices.ContainsFunc(withoutModel, func(other route.Choice) bool { return sameChoice(c, other) }) {
			guesses = append(guesses, c.Tool+string(c.Arguments))
		}
	}
	return guesses
}

func TestAGuessIsOfferedFirstAndNotShown(t *testing.T) {
	h, model := scripted(t)
	for _, c := range []struct{ question, tool, arguments, label string }{
		{"which of Alice's products are in hot water?", list, `{"blocked":true,"owner":"Alice Chen"}`, "Alice Chen"},
		{"which products have hit a brick wall?", list, `{"blocked":true}`, "blocke"},
	} {
		step := modeltest.Calls(c.tool, c.arguments)
		model.Restart(step, step)
		a := h.ask(c.question)
		if len(a.Calls) > 0 || len(a.Choices) == 0 {
			t.Fatalf("%q: got %s", c.question, describe(a))
		}
		if first := a.Choices[0]; !strings.Contains(first.Label, c.label) {
			t.Errorf("%q: the first choice is %q", c.question, first.Label)
		}
	}
}

func TestTheModelsReadsUseEveryValueAndNoOther(t *testing.T) {
	const (
		alices    = "which of Alice's products are in hot water?"
		notAlices = "which products that are not Alice's are in hot water?"
		either    = "which products on AWS or Azure are in hot water?"
		compound  = "is the gateway ready, and which of Alice's products are in hot water?"
		spanish   = "¿qué productos de Alice están bloqueados?"
		negated   = "¿qué productos no tienen bloqueos?"
		versioned = "¿cómo va CloudSync 4.2 ahora mismo?"
		unknown   = "¿cómo va CloudSync 5 ahora mismo?"

		alicesBlocked = `{"owner": "Alice", "blocked": true}`
		onAWS         = `{"environment": "AWS", "blocked": true}`
	)
	h, model := scripted(t)
	for _, c := range []struct {
		question string
		calls    []string
		// isKept is set if each call is shown, or offered as a guess.
		isKept bool
	}{
		{alices, []string{list, alicesBlocked}, true},
		{spanish, []string{list, alicesBlocked}, true},
		{notAlices, []string{list, `{"owner": "Alice Chen", "not": ["owner"], "blocked": true}`}, true},
		{negated, []string{list, `{"blocked": false}`}, true},
		{either, []string{list, onAWS, list, `{"environment": "azure", "blocked": true}`}, true},
		{compound, []string{readiness, `{"product_id": "gateway"}`, list, alicesBlocked}, true},
		{versioned, []string{readiness, cloudSync}, true},
		{unknown, []string{readiness, `{"product_id": "PROD-001", "version": 5}`}, true},

		// A value, a negation or a condition is dropped.
		{alices, []string{list, `{"blocked": true}`}, false},
		{alices, []string{list, `{"owner": "Alice Chen"}`}, false},
		{spanish, []string{list, `{}`}, false},
		{notAlices, []string{list, alicesBlocked}, false},
		{negated, []string{list, `{"blocked": true}`}, false},
		{either, []string{list, onAWS}, false},
		{compound, []string{readiness, hub}, false},
		{compound, []string{readiness, hub, list, `{"blocked": true}`}, false},
		{compound, []string{list, alicesBlocked}, false},
		{unknown, []string{readiness, cloudSync}, false},
		{"Welche Produkte sind überfällig?", []string{list, `{}`}, false},
		{"thanks a lot, have a nice weekend", []string{list, `{}`}, false},

		// Something is added.
		{alices, []string{list, `{"owner": "Alice Chen", "not": ["owner"], "blocked": true}`}, false},
		{alices, []string{list, `{"owner": "Alice Chen", "blocked": true, "environment": "AWS"}`}, false},
		{negated, []string{list, `{"blocked": false, "owner": "Bob Martinez"}`}, false},
		{aboutHub, []string{readiness, `{"product_id": "PROD-002", "version": "1.0"}`}, false},
		{aboutHub, []string{readiness, hub, readiness, cloudSync}, false},

		// It is about another product.
		{aboutHub, []string{readiness, cloudSync}, false},
		{openEnded, []string{readiness, hub}, false},
		{"¿cómo va Zephyr ahora mismo?", []string{readiness, hub}, false},
		{"¿cómo va CloudSync Lite ahora mismo?", []string{readiness, cloudSync}, false},
	} {
		step := modeltest.Calls(c.calls...)
		model.Restart(step, step)
		a := h.ask(c.question)

		want := 0
		if c.isKept {
			want = len(c.calls) / 2
		}
		if len(a.Calls)+len(guessesOf(t, c.question, a)) != want || a.ModelCalls == 0 || a.Failure != nil {
			t.Errorf("%q, %v: got %q, after %d model calls", c.question, c.calls, describe(a), a.ModelCalls)
		}
	}
}

func TestTheModelIsToldWhyOnce(t *testing.T) {
	const question = "¿qué productos de Alice están bloqueados?"
	everybodys := modeltest.Calls(list, `{"blocked": true}`)
	h, model := scripted(t, everybodys, modeltest.Calls(list, `{"blocked": true, "owner": "Alice Chen"}`))
	Same(t, "a second try", guessesOf(t, question, h.ask(question)), []string{blockedOfAlice})
	if told := model.Requests()[1].Messages[3].Content; !strings.Contains(told, "Alice Chen") {
		t.Errorf("the model was told %q", told)
	}

	model.Restart(everybodys, everybodys)
	withoutModel := start(t, "", "").ask(question)
	if a := h.ask(question); len(a.Choices) == 0 || !slices.EqualFunc(a.Choices, withoutModel.Choices, sameChoice) {
		t.Errorf("got %v, and with no model %v", a.Choices, withoutModel.Choices)
	}
}

func TestACompoundQuestionMayBeAnsweredOneCallAtATime(t *testing.T) {
	const question = "is the gateway ready, and which of Alice's products are in hot water?"
	h, _ := scripted(t, modeltest.Calls(readiness, hub), modeltest.Calls(list, `{"owner": "Alice", "blocked": true}`))
	a := h.ask(question)
	Same(t, "the answer", describe(a), readiness+hub+" choices")
	Same(t, "the guess", guessesOf(t, question, a), []string{blockedOfAlice})
}

func TestAnUnknownNameIsLeftToTheToolToRefuse(t *testing.T) {
	const zephyr = `{"product_id":"Zephyr"}`
	h, _ := scripted(t, modeltest.Calls(readiness, zephyr))
	Same(t, "the answer", describe(h.ask("¿cómo va Zephyr ahora mismo?")), readiness+zephyr+" not_found")
}

func TestTheModelMayTakeTheThreadsProduct(t *testing.T) {
	h, model := scripted(t)
	ask := func(text string) string {
		model.Restart(modeltest.Calls(readiness, hub), modeltest.Calls(readiness, hub))
		return describe(h.Ask(h.As(Member), agent.Question{Text: text, Conversation: "thread"}))
	}
	ask("who owns the gateway?")
	Same(t, "a follow-up", ask("¿y cómo va ahora mismo?"), readiness+hub)
	if got := ask("¿y cómo va Zephyr ahora mismo?"); strings.Contains(got, readiness) {
		t.Errorf("an unknown product: got %s", got)
	}
}
