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

func check(t *testing.T, m blockkit.Message) (mrkdwn string) {
	t.Helper()
	encoded, _ := json.Marshal(map[string]any{"text": m.Text, "blocks": m.Blocks})
	if err := slacktest.CheckMessage(encoded); err != nil {
		t.Fatal(err)
	}
	for _, b := range m.Blocks {
		if s, ok := b.(*slack.SectionBlock); ok {
			mrkdwn += s.Text.Text
		}
	}
	if strings.ContainsAny(m.Text+mrkdwn, "<>") {
		t.Fatalf("a bracket is live in %s", encoded)
	}
	return mrkdwn
}

func TestTextStaysText(t *testing.T) {
	for typed, want := range map[string]string{
		"<!channel> @here <https://example.com|x>": "&lt;!channel&gt; @here &lt;https://example.com|x&gt;",
		"*READY* _so_ `x` ~y~ &amp;":               "∗READY∗ ＿so＿ ˋxˋ ∼y∼ &amp;amp;",
		"test_credentials":                         "test_credentials",
	} {
		if got := check(t, blockkit.Single(card.Notice(card.None, typed))); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestLongTextArrivesWholeInParts(t *testing.T) {
	text := strings.Repeat("a < b && café ", 1500)
	parts, got := blockkit.Messages(card.Notice(card.None, text)), ""
	for _, part := range parts {
		got += check(t, part)
	}
	if html.UnescapeString(got) != text || len(parts) < 2 {
		t.Errorf("%d parts hold %d of %d bytes", len(parts), len(html.UnescapeString(got)), len(text))
	}
}

func TestAnyCardIsWithinSlacksLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	text := func() string {
		return strings.Repeat([]string{"<", "&", "語", "word ", "😀", "\n", "*"}[random.IntN(7)], []int{0, 1, 20, 20, 200, 4000}[random.IntN(6)])
	}
	actions := func() (all []card.Action) {
		for range []int{0, 0, 1, 2, 30}[random.IntN(5)] {
			all = append(all, card.Action{Label: text(), Intent: card.Intent{Calls: []card.Request{card.NewRequest("t", text())}}})
		}
		return all
	}
	for range 40 {
		c := card.Card{Title: text(), Subtitle: card.Text{{Text: text()}}, Actions: actions(), Footer: card.Text{{Text: text()}}}
		for range random.IntN(30) {
			l := card.Line{Text: card.Text{{Text: text(), Style: card.StrongStyle}, {Text: text()}}, Actions: actions()}
			c.Sections = append(c.Sections, card.Section{Heading: text(), Lines: []card.Line{l, l}})
		}
		for _, m := range append(blockkit.Messages(c), blockkit.Single(c)) {
			if len(m.Blocks) > 0 {
				check(t, m)
			}
		}
	}
}
