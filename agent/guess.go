package agent

import (
	"slices"
	"time"

	"prodsec/agent/route"
	"prodsec/tools"
	"prodsec/tools/card"
)

const askIfGuessed = "I cannot check the model's guess at what you mean. Is it one of these?"

// isGuess reports whether a read rests on the model's word alone. Small models often take "not finished" for
// "overdue", and such a result would look right, so it is only offered.
//
// A filter is a guess unless the router has found it. A tool is a guess unless the router also ranks it first, but for
// the card of a product, which is the same whatever is asked.
func (l *loop) isGuess(call tools.Call) bool {
	tool := l.spec(call.Tool)
	switch {
	case refused(call), len(tool.Questions) == 0:
		return false
	case filters(tool):
		return l.addsFilter(call.Request)
	case l.hasPlannedCalls, l.asksForTranslation():
		return false // the router's ranking says nothing of these
	case l.plan.Outcome == route.Remark:
		return true
	default:
		return groupOf(tool) != tools.AboutProduct && slices.Index(l.plan.Tools, call.Tool) != 0
	}
}

// addsFilter reports whether a list has a filter that the router does not make of the question.
func (l *loop) addsFilter(r card.Request) bool {
	f, _ := l.fitOf(r, false) // it has passed this check already
	delete(f.added, "query")  // its words are the question's own
	return len(f.added) > 0
}

// keepGuess makes a choice of a read. A list's title says its filters in words. Any other needs the router's label.
func (l *loop) keepGuess(call tools.Call) {
	if filters(l.spec(call.Tool)) {
		label := call.Card(card.Layout{Zone: time.UTC}).Summary()
		l.guesses = append(l.guesses, route.Choice{Label: label, Request: call.Request})
		return
	}
	i := slices.IndexFunc(l.plan.Choices, func(c route.Choice) bool { return c.Equal(call.Request) })
	if i >= 0 {
		l.guesses = append(l.guesses, l.plan.Choices[i])
	}
}

// offerGuesses puts the model's guesses before the router's choices.
func (t *turn) offerGuesses() {
	isGuessed := func(c route.Choice) bool {
		return slices.ContainsFunc(t.guesses, func(guess route.Choice) bool { return guess.Equal(c.Request) })
	}
	choices := slices.Concat(t.guesses, slices.DeleteFunc(t.usableChoices(), isGuessed))
	t.answer.Choices = choices[:min(len(choices), route.MaxChoices)]
	t.answer.Asks = askIfGuessed
	t.answer.private = t.answer.private || t.hasPrivateValue()
}
