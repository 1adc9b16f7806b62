package agent

import (
	"slices"
	"strings"

	"prodsec/tools"
	"prodsec/tools/card"
)

// MaxCards keeps an answer from flooding a thread, however many calls the model made.
const MaxCards = 3

// Cards lays out an answer: our note, the cards of its last calls, the model's
// words, and what it proposes or asks. The first sent calls' cards have gone ahead.
func Cards(l card.Layout, a Answer, sent int) []card.Card {
	var cards []card.Card
	if a.Note != "" {
		cards = append(cards, card.Card{Subtitle: card.Text{card.Plain(a.Note)}})
	}
	// Only results go ahead.
	unsent := slices.DeleteFunc(slices.Clone(a.Calls[:sent]), func(call tools.Call) bool { return call.Refusal == nil || call.Mistake })
	shown := slices.Concat(unsent, Shown(a.Calls[sent:]))
	var titles card.Card // of the results that get no card, so that no verdict goes missing
	titles.Add("", card.Lines(shown[:max(0, len(shown)-MaxCards)], func(call tools.Call) card.Line {
		c := call.Card(l)
		return card.Line{Mark: c.Mark, Text: card.Text{card.Strong(c.Summary())}}
	})...)
	if len(titles.Sections) > 0 {
		cards = append(cards, titles)
	}
	cards = append(cards, tools.Cards(l, shown[max(0, len(shown)-MaxCards):]...)...)
	if a.Prose != "" {
		prose := card.Card{Footer: card.Text{card.Plain("Written by the model. Only a card gives a verdict.")}}
		prose.Add("", card.Markdown(a.Prose)...)
		cards = append(cards, prose)
	}
	for _, p := range a.Pending {
		c := tools.ProposalCard(l, p)
		c.Footer = append(card.Text{card.Plain("Proposed by the model. ")}, c.Footer...)
		cards = append(cards, c)
	}
	if a.Trouble != nil {
		c := card.Notice(card.Warning, a.Trouble.Message)
		if a.Doubt == nil && len(a.Calls) == 0 && a.Trouble.Cause != Refused {
			c.Add("These need no model", card.Lines(a.examples, tools.Help.Line)...)
		}
		cards = append(cards, c)
	}
	if d := a.Doubt; d != nil {
		c := card.Notice(card.Question, d.Question)
		c.Add("", card.Lines(d.Options, func(o Option) card.Line {
			return card.Line{Mark: card.Bullet, Text: card.Text{card.Plain(o.Label)}, Actions: []card.Action{{Label: "Show", Intent: card.Intent{Calls: []card.Request{o.Request}}}}}
		})...)
		cards = append(cards, c)
	}
	return cite(cards, a.Calls)
}

// cite ends cards with the results that they rest on.
func cite(cards []card.Card, calls []tools.Call) []card.Card {
	var sources []string
	for _, call := range calls {
		source := call.Tool
		if about := call.Source(); about != "" {
			source += ": " + about
		}
		if call.Refusal == nil && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	if len(sources) == 0 {
		return cards
	}
	return append(cards, card.Card{Footer: card.Text{card.Plain("Sources: " + strings.Join(sources, ", "))}})
}

// Shown picks the calls whose cards make up an answer. A slip that the model
// went on to get past is not one of them.
func Shown(calls []tools.Call) []tools.Call {
	var shown []tools.Call
	for i, call := range calls {
		if !call.Mistake || i == len(calls)-1 {
			shown = append(shown, call)
		}
	}
	return shown
}
