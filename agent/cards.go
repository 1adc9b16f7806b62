package agent

import (
	"reflect"
	"slices"
	"strings"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// MaxCards keeps an answer from flooding a thread, however many calls the model made.
const MaxCards = 3

// Cards lays out an answer: our note, the cards of its last calls, the model's words, and what it proposes or asks.
// The door has already sent the results of the first sent calls.
func Cards(l card.Layout, a Answer, sent int) []card.Card {
	var cards []card.Card
	if a.Note != "" {
		cards = append(cards, card.Card{Subtitle: card.Text{card.Plain(a.Note)}})
	}
	cards = append(cards, callCards(l, unsent(l, a.Calls, sent))...)
	if a.Prose != "" {
		cards = append(cards, proseCard(a.Prose))
	}
	for _, p := range a.Pending {
		cards = append(cards, proposalCard(l, p))
	}
	if a.Failure != nil {
		cards = append(cards, failureCard(a))
	}
	if a.Asks != "" || len(a.Choices) > 0 {
		cards = append(cards, choicesCard(l, a))
	}
	if sources := sourcesOf(a.Calls); len(sources) > 0 {
		cards = append(cards, card.Card{Footer: card.Text{card.Plain("Sources: " + strings.Join(sources, ", "))}})
	}
	return cards
}

// unsent returns the calls that still need a card. A door sends only results early, never refusals.
func unsent(l card.Layout, calls []tools.Call, sent int) []tools.Call {
	var needed []tools.Call
	for i, call := range calls {
		wasSent := i < sent && succeeded(call)
		if !wasSent && !hasSameCard(l, calls[:i], call) {
			needed = append(needed, call)
		}
	}
	return needed
}

// hasSameCard reports whether one of the calls draws the same card as call does. Several tools draw a product's card.
func hasSameCard(l card.Layout, calls []tools.Call, call tools.Call) bool {
	return slices.ContainsFunc(calls, func(other tools.Call) bool {
		return other.Product() == call.Product() && reflect.DeepEqual(other.Card(l), call.Card(l))
	})
}

// callCards draws the last [MaxCards] calls. Each earlier call gets one line, so that no verdict goes missing.
func callCards(l card.Layout, calls []tools.Call) []card.Card {
	extra := len(calls) - MaxCards
	if extra <= 0 {
		return tools.Cards(l, calls...)
	}

	var lines []card.Line
	for _, c := range tools.Cards(l, calls[:extra]...) {
		lines = append(lines, card.NewLine(c.Mark, card.Strong(c.Summary())))
	}
	var summaries card.Card
	summaries.Add("", lines...)
	return append([]card.Card{summaries}, tools.Cards(l, calls[extra:]...)...)
}

func proseCard(prose string) card.Card {
	c := card.Card{
		Footer: card.Text{card.Plain("Written by the model, from the sources below. Only a card gives a verdict.")},
	}
	c.Add("", card.Markdown(prose)...)
	return c
}

func proposalCard(l card.Layout, p store.Proposal) card.Card {
	c := tools.ProposalCard(l, p)
	c.Footer = append(card.Text{card.Plain("Proposed by the model. ")}, c.Footer...)
	return c
}

func failureCard(a Answer) card.Card {
	c := card.Notice(card.Warning, a.Failure.Message)
	if len(a.Choices) == 0 && len(a.Calls) == 0 && a.Failure.Cause != Refused {
		c.Add("These need no model", card.Lines(a.examples, tools.Help.Line)...)
	}
	return c
}

// sourcesOf names the results that an answer rests on, each once.
func sourcesOf(calls []tools.Call) []string {
	var sources []string
	for _, call := range calls {
		source := call.Tool
		if about := call.Source(); about != "" {
			source += ": " + about
		}
		if succeeded(call) && !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	return sources
}

// HelpCard says what can be asked through any door.
func HelpCard(gate *tools.Gate) card.Card {
	const intro = "I tell you which security testing a product needs, which evidence is missing and what is " +
		"blocking it. Name a product by its id or its name."
	c := card.Card{Title: "What you can ask"}
	c.Add("", card.PlainLine(intro))
	c.Add("", card.Lines(gate.ExampleQuestions(), tools.Help.Line)...)
	return c
}
