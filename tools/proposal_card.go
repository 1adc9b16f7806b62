package tools

import (
	"encoding/json"
	"maps"
	"slices"

	"prodsec/store"
	"prodsec/tools/card"
)

// Declined is the reply when a person cancels a proposal.
var Declined = card.Notice(card.None, "Cancelled. Nothing was changed.")

// ProposalCard shows exactly what a write would change, and every argument in full.
func ProposalCard(l card.Layout, p store.Proposal) card.Card {
	c := card.Card{Mark: card.Question, Title: card.Join("Please confirm", p.Preview[0])}
	c.Add("", card.PlainLine("Nothing has changed yet. If you confirm, I will:"))
	c.Add("", card.Bullets(p.Steps)...)
	c.Add(p.Tool, argumentLines(p.Arguments)...)
	c.Actions = []card.Action{
		{Label: "Confirm", Primary: true, Intent: card.Intent{Proposal: p.ID}},
		{Label: "Cancel", Intent: card.Intent{Proposal: p.ID, Decline: true}},
	}
	c.Footer = card.Text{card.Plain("Only you can confirm it, once, until " + l.DateTime(p.ExpiresAt) + ".")}
	return c
}

// argumentLines shows a text without its quotes, and any other value as JSON.
func argumentLines(encoded json.RawMessage) []card.Line {
	var arguments map[string]json.RawMessage
	_ = json.Unmarshal(encoded, &arguments) // the gate has validated them

	var lines []card.Line
	for _, name := range slices.Sorted(maps.Keys(arguments)) {
		value := string(arguments[name])
		_ = json.Unmarshal(arguments[name], &value) // anything but a text leaves value as it is
		lines = append(lines, card.PlainLine(name+": "+value))
	}
	return lines
}
