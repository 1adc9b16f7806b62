package blockkit_test

import (
	"encoding/json"
	"html"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/slack-go/slack"

	"prodsec/bot/blockkit"
	"prodsec/bot/slacktest"
	"prodsec/tools/card"
)

// checkMessage fails unless Slack would accept the message, and its brackets are escaped.
// It returns the text of the message's sections.
func checkMessage(t *testing.T, message blockkit.Message) string {
	t.Helper()
	encoded, err := json.Marshal(map[string]any{"text": message.Text, "blocks": message.Blocks})
	if err != nil {
		t.Fatal(err)
	}
	if err := slacktest.CheckMessage(encoded); err != nil {
		t.Fatal(err)
	}

	text := ""
	for _, block := range message.Blocks {
		if section, ok := block.(*slack.SectionBlock); ok {
			text += section.Text.Text
		}
	}
	if strings.ContainsAny(message.Text+text, "<>") {
		t.Fatalf("a bracket is not escaped in %s", encoded)
	}
	return text
}

func TestTextStaysText(t *testing.T) {
	tests := []struct{ typed, want string }{
		{"<!channel> @here <https://example.com|x>", "&lt;!channel&gt; @here &lt;https://example.com|x&gt;"},
		{"*READY* _so_ `x` ~y~ &amp;", "∗READY∗ ＿so＿ ˋxˋ ∼y∼ &amp;amp;"},
		{"test_credentials", "test_credentials"},
	}
	for _, test := range tests {
		message := blockkit.Single(card.Notice(card.None, test.typed))
		if got := checkMessage(t, message); got != test.want {
			t.Errorf("got %q, want %q", got, test.want)
		}
	}
}

func TestLongTextArrivesWholeInParts(t *testing.T) {
	text := strings.Repeat("a < b && café ", 1500)
	messages := blockkit.Messages(card.Notice(card.None, text))
	if len(messages) < 2 {
		t.Errorf("got %d messages, want several", len(messages))
	}

	escaped := ""
	for _, message := range messages {
		escaped += checkMessage(t, message)
	}
	if got := html.UnescapeString(escaped); got != text {
		t.Errorf("the messages hold %d bytes that differ from the %d given", len(got), len(text))
	}
}

func TestAnyCardIsWithinSlacksLimits(t *testing.T) {
	generator := cardGenerator{random: rand.New(rand.NewPCG(3, 4))}
	for range 40 {
		c := generator.card()
		for _, message := range append(blockkit.Messages(c), blockkit.Single(c)) {
			if len(message.Blocks) > 0 {
				checkMessage(t, message)
			}
		}
	}
}

// A cardGenerator makes random cards, with texts that are empty, long or full of special characters.
type cardGenerator struct {
	random *rand.Rand
}

func (g cardGenerator) card() card.Card {
	c := card.Card{
		Title:    g.text(),
		Subtitle: card.Text{{Text: g.text()}},
		Actions:  g.actions(),
		Footer:   card.Text{{Text: g.text()}},
	}
	for range g.random.IntN(30) {
		line := card.Line{
			Text:    card.Text{{Text: g.text(), Style: card.StrongStyle}, {Text: g.text()}},
			Actions: g.actions(),
		}
		c.Sections = append(c.Sections, card.Section{Heading: g.text(), Lines: []card.Line{line, line}})
	}
	return c
}

func (g cardGenerator) text() string {
	unit := pickOne(g.random, "<", "&", "語", "word ", "😀", "\n", "*")
	count := pickOne(g.random, 0, 1, 20, 20, 200, 4000)
	return strings.Repeat(unit, count)
}

func (g cardGenerator) actions() []card.Action {
	var actions []card.Action
	for range pickOne(g.random, 0, 0, 1, 2, 30) {
		label := g.text()
		request := card.NewRequest("t", g.text())
		actions = append(actions, card.Action{Label: label, Intent: card.Intent{Calls: []card.Request{request}}})
	}
	return actions
}

func pickOne[T any](random *rand.Rand, values ...T) T {
	return values[random.IntN(len(values))]
}
