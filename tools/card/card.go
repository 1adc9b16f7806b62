// Package card has the parts that cards and forms are made of. It knows no tool and no medium.
// Package blockkit draws a card for Slack, and package terminal draws it for a terminal.
//
// A card holds no markup. Its text is a list of spans, so what people typed stays text in every medium.
package card

import (
	"strings"
)

// A Card is one result, ready to be drawn.
type Card struct {
	Mark  Mark   `json:"mark,omitempty"`
	Title string `json:"title,omitempty"`
	// Subtitle and Footer are small print.
	Subtitle Text      `json:"subtitle,omitempty"`
	Sections []Section `json:"sections,omitempty"`
	Actions  []Action  `json:"actions,omitempty"`
	Footer   Text      `json:"footer,omitempty"`
}

// Summary returns the card in one line, for a notification.
func (c Card) Summary() string {
	if c.Title != "" || len(c.Sections) == 0 || len(c.Sections[0].Lines) == 0 {
		return c.Title
	}
	first, _, _ := strings.Cut(c.Sections[0].Lines[0].Text.String(), "\n")
	return first
}

// Add appends a section, unless it would be empty.
func (c *Card) Add(heading string, lines ...Line) {
	if len(lines) > 0 {
		c.Sections = append(c.Sections, Section{Heading: heading, Lines: lines})
	}
}

// AddGroups appends sections under one heading, unless there are none.
func (c *Card) AddGroups(heading string, groups ...Section) {
	if len(groups) > 0 {
		c.Sections = append(c.Sections, Section{Heading: heading})
		c.Sections = append(c.Sections, groups...)
	}
}

// A Section is a group of lines. Its heading also covers the following sections that have none.
type Section struct {
	Heading string `json:"heading,omitempty"`
	// Apart separates the section from the one before, as a heading would.
	Apart bool   `json:"apart,omitempty"`
	Lines []Line `json:"lines,omitempty"`
	// Chart, if set, comes after the lines.
	Chart *Chart `json:"chart,omitempty"`
	// Actions are about all of the lines.
	Actions []Action `json:"actions,omitempty"`
}

// A Line is one item, with its buttons.
type Line struct {
	Mark Mark `json:"mark,omitempty"`
	Text Text `json:"text"`
	// Note is small print under the line.
	Note    string   `json:"note,omitempty"`
	Actions []Action `json:"actions,omitempty"`
}

// NewLine returns a line of text after a mark.
func NewLine(mark Mark, spans ...Span) Line { return Line{Mark: mark, Text: spans} }

// PlainLine returns a line of ordinary text, with no mark.
func PlainLine(text string) Line { return NewLine(None, Plain(text)) }

// FaintLine returns a line of text that matters less, with no mark.
func FaintLine(text string) Line { return NewLine(None, Faint(text)) }

// WarningLine returns a line of ordinary text after a warning mark.
func WarningLine(text string) Line { return NewLine(Warning, Plain(text)) }

// A Mark is the symbol before a title or a line. The words must say the same without it.
type Mark string

// The marks.
const (
	None     Mark = ""
	Go       Mark = "go"
	Stop     Mark = "stop"
	Signed   Mark = "signed"
	Done     Mark = "done"
	Missing  Mark = "missing"
	Waiting  Mark = "waiting"
	Running  Mark = "running"
	Idle     Mark = "idle"
	Blocked  Mark = "blocked"
	Waived   Mark = "waived"
	Question Mark = "question"
	Warning  Mark = "warning"
	Bullet   Mark = "bullet"
)

// Notice returns a card of a sentence or two.
func Notice(mark Mark, text string) Card {
	return Card{Sections: []Section{{Lines: []Line{NewLine(mark, Plain(text))}}}}
}

// Summaries returns a card that tells the caller what they have done, from phrases such as "submitted the SBOM".
func Summaries(done []string) Card {
	if len(done) == 0 {
		return Notice(None, "Nothing needed to change.")
	}
	var c Card
	c.Add("", Lines(done, func(summary string) Line { return NewLine(Done, Plain("You "+summary+".")) })...)
	return c
}

// Lines draws a line for each item.
func Lines[T any](items []T, draw func(T) Line) []Line {
	lines := make([]Line, len(items))
	for i, item := range items {
		lines[i] = draw(item)
	}
	return lines
}

// Bullets makes a list of plain texts.
func Bullets(texts []string) []Line {
	return Lines(texts, func(text string) Line { return NewLine(Bullet, Plain(text)) })
}
