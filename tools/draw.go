package tools

import "prodsec/tools/card"

// A ClearedResult is a result that knows how near its product is to a sign-off.
// A product's other results count as [card.NotClear], so their cards never lead with green.
type ClearedResult interface {
	Clearance() card.Clearance
}

// A BriefResult is the result of a write that can be told in a few lines, without the product's whole card.
type BriefResult interface {
	// BriefCard returns false if this result needs its full card.
	BriefCard(card.Layout) (card.Card, bool)
}

// maxJSONShown is how much of a result is shown when its tool has no card.
const maxJSONShown = 2500

// Card draws the call's result, refusal or proposal.
func (c Call) Card(l card.Layout) card.Card {
	switch {
	case c.Refusal != nil:
		return refusalCard(c.Request, c.Refusal, card.RequestButton)
	case c.Proposal != nil:
		return ProposalCard(l, *c.Proposal)
	case c.draw != nil:
		return c.limitGreen(c.draw(l, c.Value))
	}
	out := card.Card{Title: c.Tool}
	out.Add("", card.PlainLine(card.Clip(string(c.JSON()), maxJSONShown)))
	return out
}

// BriefCard says in a few lines what a write did, where its result allows that. Otherwise it is [Call.Card].
func (c Call) BriefCard(l card.Layout) card.Card {
	result, ok := c.Value.(BriefResult)
	if !ok {
		return c.Card(l)
	}
	brief, ok := result.BriefCard(l)
	if !ok {
		return c.Card(l)
	}
	return c.limitGreen(brief)
}

// Cards draws each of the calls.
func Cards(l card.Layout, calls ...Call) []card.Card {
	return Convert(calls, func(call Call) card.Card { return call.Card(l) })
}

// limitGreen keeps a product's card from leading with green while something blocks its sign-off.
func (c Call) limitGreen(drawn card.Card) card.Card {
	if c.Product() == "" {
		return drawn
	}
	clearance := card.NotClear
	if result, ok := c.Value.(ClearedResult); ok {
		clearance = result.Clearance()
	}
	return drawn.LedBy(clearance)
}

// A buttonFunc makes the button that repeats a refused request with one of its choices.
type buttonFunc func(label string, request card.Request) card.Action

func refusalCard(request card.Request, refusal *Refusal, button buttonFunc) card.Card {
	c := card.Notice(card.Warning, refusal.Message)
	c.Add("", card.Bullets(refusal.Details)...)
	c.Add("Did you mean", choiceLines(request, refusal, button)...)
	return c
}

func choiceLines(request card.Request, refusal *Refusal, button buttonFunc) []card.Line {
	var choices []card.Line
	for _, choice := range refusal.Choices {
		line := card.NewLine(card.Bullet, card.Strong(choice.Name))
		if choice.ID != choice.Name {
			line.Text = append(line.Text, card.Plain(" · "+choice.ID))
		}
		line.Actions = []card.Action{button("This one", request.With(refusal.Field, choice.ID))}
		choices = append(choices, line)
	}
	return choices
}
