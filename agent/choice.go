package agent

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"

	"prodsec/agent/route"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

// Choose makes the read that a choice offers, and remembers it in the conversation.
func (a *Agent) Choose(ctx context.Context, conversation string, choice route.Choice) tools.Call {
	q := Question{Text: choice.Label, Conversation: conversation, ID: rand.Text()}
	t := &turn{Question: q, agent: a, asker: tools.CallerFrom(ctx)}
	call := t.callRead(ctx, choice.Request)
	t.addCall(call)
	t.remember(ctx)
	return call
}

// offerChoices ends a question that has no answer, with whatever the plan can offer.
// failure says why the model did not help. It is nil if the model had nothing to add, or was not needed.
func (t *turn) offerChoices(failure *Failure) {
	p := t.plan
	t.answer.Choices = t.usableChoices()
	t.answer.Unknown = p.Unknown
	if len(t.answer.Choices) > 0 || len(p.Choices) == 0 || p.Outcome == route.Asked {
		t.answer.Asks = p.Asks
	}
	hasOffer := t.answer.Asks != "" || len(t.answer.Choices) > 0
	if hasOffer && t.hasPrivateValue() {
		t.answer.private = true
	}

	// Anything but these two is a fault that an admin must hear of, or that passes if the person asks again.
	isOnlyUnhelpful := failure != nil && (failure.Cause == ModelOff || failure.Cause == Failed)
	if !hasOffer || !isOnlyUnhelpful {
		t.answer.Failure = failure
	}

	switch {
	case t.forbidsChange() && !p.Question.WordAt(0).Is("which what who how why"):
		t.note(nothingChanged)
	case t.answer.Asks != "":
	case p.Outcome == route.Change:
		t.note(nothingChanged)
	case p.Outcome == route.Remark:
		t.note(whatICanDo)
	case failure == nil:
		t.answer.Asks = "I could not answer that. " + whatICanDo
	}
}

func (t *turn) usableChoices() []route.Choice {
	isUnusable := func(c route.Choice) bool { return !t.mayOffer(c.Tool) || c.Form != "" && t.forbidsChange() }
	return slices.DeleteFunc(slices.Clone(t.plan.Choices), isUnusable)
}

// hasPrivateValue reports whether a label could show what a channel may not see: a name from the inventory of
// controls, or a value from a private turn.
func (t *turn) hasPrivateValue() bool {
	q := t.plan.Question
	hasPrivateTurn := slices.ContainsFunc(t.earlier, func(e store.Turn) bool { return e.Private })
	usesThread := slices.ContainsFunc(q.Values, func(v question.Value) bool { return v.Typed == "" })
	return q.Has(question.Framework, question.Family, question.Team) || hasPrivateTurn && usesThread
}

func choiceButton(c route.Choice) card.Action {
	if c.Form != "" {
		return tools.FilledFormButton("Open the form", c.Form, c.Request)
	}
	return card.RequestButton("Show", c.Request)
}

// choicesCard asks the asker to choose, with a line and a button for each choice.
func choicesCard(l card.Layout, a Answer) card.Card {
	var lines []card.Line
	for i, choice := range a.Choices {
		line := card.NewLine(card.Bullet, card.Plain(choice.Label))
		if l.NumberChoices {
			line = card.NewLine(card.None, card.Plain(fmt.Sprintf("%d. %s", i+1, choice.Label)))
		}
		line.Actions = []card.Action{choiceButton(choice)}
		lines = append(lines, line)
	}

	var c card.Card
	if a.Asks != "" {
		c = card.Notice(card.Question, a.Asks)
	}
	c.Add("", lines...)
	return c
}
