package intake

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/clue"
	"prodsec/tools/readiness"
)

// Answers is the result of suggest_answers. It is restricted.
type Answers struct {
	tools.ProductVersion
	Suggestions []clue.Suggestion `json:"suggestions"`
	// Contradictions block the sign-off, and Dismissed do not.
	Contradictions []clue.Contradiction `json:"contradictions"`
	Dismissed      []clue.Contradiction `json:"dismissed,omitempty"`
	tools.Seen
	MayApprove bool `json:"may_approve"`
	// Party is the one for which the caller speaks.
	Party rules.Party `json:"party"`
}

var suggestAnswers = tools.Define(tools.Tool[tools.ProductRef, Answers]{
	Name: "suggest_answers",
	Description: "What a product's SBOMs and documents say to its intake questions: a suggested yes to an " +
		"unanswered one, and each no that they contradict, with source and quotation.",
	Class:     tools.Read,
	Run:       suggest,
	Card:      answersCard,
	Questions: suggestQuestions,
	Help:      []tools.Help{{Ask: "suggest answers for PRODUCT", Gives: "what its SBOMs and documents say"}},
})

func suggest(c *tools.Context, in tools.ProductRef) (Answers, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return Answers{}, err
	}
	mayApprove, err := c.MayApprove(f)
	if err != nil {
		return Answers{}, err
	}
	out := Answers{
		ProductVersion: tools.ProductVersionOf(f),
		Suggestions:    clue.Suggestions(c.Policy, f),
		Seen:           tools.SeenOf(c, f.Product),
		MayApprove:     mayApprove,
		Party:          c.PartyIn(f.Product),
	}
	out.Contradictions, out.Dismissed = clue.Contradictions(c.Policy, f)
	return out, nil
}

func answersCard(l card.Layout, r Answers) card.Card {
	c := card.Card{Title: card.Join("What the evidence says", r.Title())}
	if len(r.Contradictions) > 0 {
		draw := func(found clue.Contradiction) card.Line { return found.Line(r.ProductVersion, r.Seen, r.MayApprove) }
		advice := card.PlainLine("Each blocks the sign-off until the answer is changed or a reviewer dismisses it. " +
			"If the answer is right, say why.")
		c.Add("Contradicted answers", append(card.Lines(r.Contradictions, draw), advice)...)
		c.Actions = readiness.AskButtons(r.Party, r.ProductVersion, "")
	}
	if len(r.Suggestions) > 0 {
		c.Add("Suggested answers", card.Lines(r.Suggestions, clue.Suggestion.Line)...)
		c.Actions = append(c.Actions, tools.FormButton("Check and save", "answers", r.ProductVersion).AsPrimary())
	}
	if len(c.Sections) == 0 {
		c.Add("", card.PlainLine("Nothing in its SBOMs and documents suggests an answer, or leaves one contradicted."))
	}
	drawDismissed := func(found clue.Contradiction) card.Line { return found.DismissedLine(l) }
	c.Add("Dismissed", card.Lines(r.Dismissed, drawDismissed)...)
	c.Footer = card.Text{card.Plain(onlyYes)}
	return c
}

const onlyYes = "I only ever suggest a yes: silence is not a no."
