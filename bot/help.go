package bot

import (
	"strings"

	"prodsec/agent"
	"prodsec/tools"
	"prodsec/tools/card"
)

func asksForHelp(text string) bool {
	switch strings.ToLower(strings.TrimRight(text, "?!.")) {
	case "", "help", "hi", "hello", "what can you do":
		return true
	default:
		return false
	}
}

// helpCard is the agent's help, with Slack's commands.
func (b *Bot) helpCard() card.Card {
	anyQuestion := tools.Help{Ask: "/prodsec QUESTION", Gives: "any of the questions above, or your own"}
	commands := append(b.Gate.ExampleCommands(), anyQuestion)

	c := agent.HelpCard(b.Gate)
	c.Add("Commands, which only you see", card.Lines(commands, tools.Help.Line)...)
	const more = "To submit evidence, send me a file or a link. My Home tab shows what you have to do."
	c.Add("", card.PlainLine(more))
	if form, ok := b.Gate.FindFormCommand("new"); ok {
		c.Actions = []card.Action{card.FormButton(form.Button, form.Name)}
	}
	return c
}

// invitationCard has the button of a form. A mention cannot open a form, but a click can.
func invitationCard(form tools.Form) card.Card {
	c := card.Notice(card.None, "That takes a short form.")
	c.Actions = []card.Action{card.FormButton(form.Button, form.Name)}
	return c
}
