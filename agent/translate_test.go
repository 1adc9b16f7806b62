package agent_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/agent"
	"prodsec/agent/modeltest"
	. "prodsec/tools/toolstest"
)

const translate = "translate"

func translates(english string) modeltest.Step {
	return modeltest.Calls(translate, fmt.Sprintf(`{"english": %q}`, english))
}

func TestTheRouterAnswersAFaithfulTranslation(t *testing.T) {
	const alices = "¿qué productos de Alice están bloqueados?"
	h, model := scripted(t)
	for _, c := range []struct{ question, english, want string }{
		{alices, "Which of Alice's products are blocked?", blockedOfAlice},
		{aboutHub, "Is PROD-002 ready for testing?", readiness + hub},
		{"Welche Produkte sind überfällig?", "Which products are overdue?", list + `{"overdue":true}`},
		{"¿qué productos no tienen bloqueos?", "Which products are not blocked?", list + `{"blocked":false}`},

		// The router's own rules still hold.
		{"¿qué productos de Alice son caros?", "Which of Alice's products are expensive?", "choices"},
		{"por favor, cancela ya la evaluación ASM-001", "Cancel ASM-001", "choices"},

		// A name, a version or a negation is dropped or added.
		{alices, "Which products are blocked?", "choices"},
		{aboutHub, "Is PROD-001 ready for testing?", "choices"},
		{"¿cómo va CloudSync 5 ahora mismo?", "Is CloudSync ready?", "choices"},
		{"¿cómo va Zephyr ahora mismo?", "Is CloudSync Pro ready?", "choices"},
		{"¿qué productos de Alice no tienen bloqueos?", "Which of Alice's products are blocked?", "choices"},
	} {
		model.Restart(translates(c.english))
		a := h.ask(c.question)
		Same(t, c.question+" as "+c.english, describe(a), c.want)
		if len(a.Calls) > 0 && !strings.Contains(a.Note, "translated") {
			t.Errorf("%q: the note is %q", c.question, a.Note)
		}
	}
}

func TestATranslationCanNameAnUnknownProduct(t *testing.T) {
	h, _ := scripted(t, translates("Is Zephyr ready for testing?"))
	Same(t, "the unknown name", h.ask("¿está listo Zephyr para las pruebas?").Unknown, []string{"Zephyr"})
}

func TestAFollowUpUsesTheTranslation(t *testing.T) {
	h, _ := scripted(t, translates("Which products are blocked?"))
	ask := func(text string) string {
		return describe(h.Ask(h.As(Member), agent.Question{Text: text, Conversation: "thread"}))
	}
	ask("Welche Produkte sind blockiert?")
	Same(t, "the follow-up", ask("only Alice's"), blockedOfAlice)
}

func TestEnglishIsNotTranslated(t *testing.T) {
	reworded := translates("Which of Alice's products are blocked?")
	h, _ := scripted(t, reworded, reworded)
	Same(t, "the answer", describe(h.ask("which of Alice's products are in hot water?")), "choices")
}

func TestATranslationMayLackTheTagsOfACall(t *testing.T) {
	h, _ := scripted(t, modeltest.Says(`{"name": "translate", "arguments": {"english": "Is PROD-002 ready?"}}`))
	Same(t, "the answer", describe(h.ask(aboutHub)), readiness+hub)
}
