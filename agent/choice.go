package agent

import (
	"fmt"

	"prodsec/tools"
	"prodsec/tools/card"
)

// MaxChoices is the most choices that an answer offers.
const MaxChoices = 3

// A Choice is a ready-made call that the asker can make with one click.
type Choice struct {
	Label string `json:"label"`
	card.Request
	// Form, if set, names the form that the button opens instead of making the call.
	Form string `json:"form,omitempty"`
}

// Button returns the button that makes the choice.
func (c Choice) Button() card.Action {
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
		line.Actions = []card.Action{choice.Button()}
		lines = append(lines, line)
	}

	var c card.Card
	if a.Asks != "" {
		c = card.Notice(card.Question, a.Asks)
	}
	c.Add("", lines...)
	return c
}
