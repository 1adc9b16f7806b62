package agent

import (
	"prodsec/tools"
	"prodsec/tools/card"
)

// HelpCard says what can be asked through any door.
func HelpCard(gate *tools.Gate) card.Card {
	const intro = "I tell you which security testing a product needs, which evidence is missing and what is blocking it. " +
		"Name a product by its id or its name."
	c := card.Card{Title: "What you can ask"}
	c.Add("", card.NewLine(card.None, card.Plain(intro)))
	c.Add("", card.Lines(gate.ExampleQuestions(), tools.Help.Line)...)
	return c
}
