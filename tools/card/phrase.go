package card

import (
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize/english"
)

// A Phrase says one filter of a list in words.
type Phrase struct {
	one, many string
	isClause  bool
}

// Modifier returns a phrase that follows a noun directly, such as "owned by Alice Chen".
func Modifier(text string) Phrase { return Phrase{one: text, many: text} }

// Clause returns a phrase that follows "that". It takes the verb for one thing and for many, and then the rest.
func Clause(one, many, rest string) Phrase {
	return Phrase{one: one + " " + rest, many: many + " " + rest, isClause: true}
}

// Describe says what is true of n things, as in "on AWS that do not require DAST".
func Describe(n int, phrases []Phrase) string {
	var modifiers, clauses []string
	for _, p := range phrases {
		text := english.PluralWord(n, p.one, p.many)
		if p.isClause {
			clauses = append(clauses, text)
		} else {
			modifiers = append(modifiers, text)
		}
	}

	words := english.WordSeries(modifiers, "and")
	if len(clauses) > 0 {
		words += " that " + english.WordSeries(clauses, "and")
	}
	return strings.TrimSpace(words)
}

// maxListTitle leaves room for a mark within Slack's limit for a title.
const maxListTitle = 140

// NewList starts the card of n things, of which description is true. A description that is too long for a title
// becomes the first line, so that none of it is cut off.
func NewList(n int, noun, description string) Card {
	count := Count(n, noun)
	if n == 0 && description != "" {
		count = "No " + noun + "s"
	}
	whole := strings.TrimSpace(count + " " + description)
	if utf8.RuneCountInString(whole) <= maxListTitle {
		return Card{Title: whole}
	}
	c := Card{Title: count + " with these filters"}
	c.Add("", PlainLine(whole+"."))
	return c
}
