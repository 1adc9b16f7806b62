package tools

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools/card"
)

// A Command is a slash command that calls a tool directly, with no agent.
type Command struct {
	// Name is the command with its slash, such as "/readiness". Slack sends only those in the app's manifest.
	Name string
	// Argument, if set, is the argument that takes the text after the name. That text must not be empty.
	Argument string
	// Text, if there is no Argument, is the exact text after the name, such as "status". It may be empty.
	Text string
}

// Help is one line of the help card: something to type, and what it gives.
type Help struct {
	// Ask is a question such as "status of PRODUCT", or a slash command. Commands are listed only in Slack.
	Ask   string
	Gives string
}

// FindCommand returns the request that a slash command stands for, if a tool has declared it.
func (g *Gate) FindCommand(name, text string) (card.Request, bool) {
	for _, tool := range g.Definitions() {
		for _, command := range tool.Commands {
			if command.Name != name {
				continue
			}
			if command.Argument != "" && text != "" {
				return card.NewRequest(tool.Name, card.Args{command.Argument: text}), true
			}
			if command.Argument == "" && command.Text == rules.Fold(text) {
				return card.NewRequest(tool.Name, card.Args{}), true
			}
		}
	}
	return card.Request{}, false
}

// Line draws the help line.
func (h Help) Line() card.Line {
	return card.NewLine(card.Bullet, card.Code(h.Ask), card.Plain(" – "+h.Gives))
}

func (h Help) isCommand() bool { return strings.HasPrefix(h.Ask, "/") }

// ExampleQuestions returns the tools' help lines that are questions.
func (g *Gate) ExampleQuestions() []Help {
	return slices.DeleteFunc(g.help(), Help.isCommand)
}

// ExampleCommands returns the tools' help lines that are slash commands.
func (g *Gate) ExampleCommands() []Help {
	return slices.DeleteFunc(g.help(), func(h Help) bool { return !h.isCommand() })
}

func (g *Gate) help() []Help {
	var all []Help
	for _, tool := range g.Definitions() {
		all = append(all, tool.Help...)
	}
	return all
}
