package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

// runPlan makes a plan's calls, unless it must first ask what was meant.
// If explain is true, the note says how the question was understood.
func (t *turn) runPlan(ctx context.Context, p plan, explain bool) {
	for _, st := range p.steps {
		if asked := t.askBack(t.clarify(p, st)); asked {
			t.memory.Tool = st.tool
			return
		}
	}

	for _, st := range p.steps {
		request := st.request(t, st.ref())
		if !t.hasCalled(request) {
			t.addCall(t.callRead(ctx, request))
		}
	}

	if explain {
		t.note(t.explanation(p))
		return
	}
	t.note(guessedNames(p)...)
}

// explanation says in one sentence what the plan fetches.
func (t *turn) explanation(p plan) string {
	var topics []string
	for _, st := range p.steps {
		topics = append(topics, t.topicOf(st.tool, st.subject))
	}
	return "I took that as asking for " + strings.Join(topics, ", and ") + "."
}

// topicOf is a tool's topic with the product's name, such as "the blockers of Ledger Core". The subject may be nil.
func (t *turn) topicOf(tool string, s *subject) string {
	if s == nil || len(s.Products) != 1 {
		return t.topic(tool)
	}
	return t.topic(tool) + " of " + s.Products[0].ProductName
}

// guessedNames has a sentence for each product whose name was not typed exactly.
func guessedNames(p plan) []string {
	var notes []string
	for _, st := range p.steps {
		if s := st.subject; s != nil && s.Guessed {
			notes = append(notes, fmt.Sprintf("I took “%s” to mean %s.", s.typed, s.Products[0].ProductName))
		}
	}
	return slices.Compact(notes)
}

// prefetch makes those calls of a plan that need no question back. The model can go on to other calls,
// so a plausible guess is enough, if the note says that it is a guess.
func (t *turn) prefetch(ctx context.Context, p plan) {
	p.steps = slices.DeleteFunc(slices.Clone(p.steps), func(st step) bool {
		isAmbiguous := st.subject != nil && st.subject.ref() == ""
		return isAmbiguous || st.lacksSubject(t)
	})
	isPlausible := len(p.views) > 0 && p.views[0].score >= plausible
	if (p.sound || isPlausible) && !p.doubtful && len(p.steps) > 0 {
		t.runPlan(ctx, p, !p.sound)
	}
}

// fallBack answers when the model is off or has failed. It only reads.
// It offers choices if it cannot tell what is wanted.
func (t *turn) fallBack(ctx context.Context, p plan, failure *Failure) {
	if p.sound {
		t.runPlan(ctx, p, true)
		if failure.Cause != ModelOff {
			t.note(failure.Message)
		}
		return
	}

	if p.intent == reading && len(p.subjects) <= 1 && !p.doubtful {
		const question = "I am not sure what you are after. Is it one of these?"
		t.askBack(t.offerReads(p, question, toolsOf(p.views)...))
	}
	if len(t.answer.Choices) == 0 || failure.Cause != ModelOff {
		t.answer.Failure = failure
	}
	if p.intent != reading && len(p.subjects) == 1 {
		t.askBack(t.offerProductCards(p))
	}
}
