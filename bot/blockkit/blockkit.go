// Package blockkit draws cards in Slack's Block Kit. All escaping and all of
// Slack's size limits live here: whatever a card holds, the result is valid,
// pings nobody and links only where the card says so.
package blockkit

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/slack-go/slack"

	"prodsec/tools/card"
)

// Slack's limits. Sizes are measured in bytes, which never undercounts characters.
const (
	maxBlocks = 50
	// maxMessageText is not documented: Slack refuses a message at about 13,200.
	maxMessageText = 12000
	maxText        = 3000
	maxHeader      = 150
	maxLabel       = 75
	maxValue       = 2000
	maxButtons     = 25
	maxSummary     = 300
)

// A Message fits one Slack message.
type Message struct {
	// Text is the notification. It is escaped, and must be sent with parse=none.
	Text   string
	Blocks []slack.Block
}

// Messages draws cards whole, in as many messages as that takes.
func Messages(cards ...card.Card) []Message {
	var messages []Message
	for rest := draw(cards); len(rest) > 0; {
		n := fitting(rest, maxBlocks, maxMessageText)
		messages = append(messages, Message{Text: summary(cards), Blocks: bare(rest[:n])})
		rest = rest[n:]
	}
	return messages
}

// Single draws cards in one message. What does not fit is left out, and the message says so.
func Single(cards ...card.Card) Message {
	return Message{Text: summary(cards), Blocks: bare(shorten(draw(cards), maxBlocks, maxMessageText))}
}

// summary prefers a title, which code wrote, to a first line, which the model may have.
func summary(cards []card.Card) string {
	var titles, others []string
	for _, c := range cards {
		titles, others = append(titles, c.Title), append(others, c.Summary())
	}
	return entities.Replace(card.Clip(cmp.Or(append(slices.Concat(titles, others), "prodsec")...), maxSummary))
}

// A block knows how much text it holds.
type block struct {
	slack.Block
	size int
}

func bare(blocks []block) []slack.Block {
	out := make([]slack.Block, len(blocks))
	for i, b := range blocks {
		out[i] = b.Block
	}
	return out
}

// fitting counts the leading blocks that are within both limits.
func fitting(blocks []block, most, size int) int {
	for i, b := range blocks {
		if size -= b.size; i == most || size < 0 {
			return i
		}
	}
	return len(blocks)
}

func shorten(blocks []block, most, size int) []block {
	if fitting(blocks, most, size) == len(blocks) {
		return blocks
	}
	note := small(card.Text{{Text: "The rest does not fit here. /blockers and /prodsec show more."}})
	return append(blocks[:fitting(blocks, most-1, size-note[0].size)], note...)
}

func draw(cards []card.Card) (blocks []block) {
	for _, c := range cards {
		if c.Title != "" {
			title := plainText(marked(c.Mark, c.Title), maxHeader)
			blocks = append(blocks, block{slack.NewHeaderBlock(title), len(title.Text)})
		}
		blocks = append(blocks, small(c.Subtitle)...)
		for _, s := range c.Sections {
			blocks = append(blocks, section(s)...)
		}
		blocks = append(blocks, buttonRows(c.Actions)...)
		blocks = append(blocks, small(c.Footer)...)
	}
	return blocks
}

func small(text card.Text) (blocks []block) {
	for _, piece := range pieces(text) {
		blocks = append(blocks, block{slack.NewContextBlock("", mrkdwn(piece)), len(piece)})
	}
	return blocks
}

// section runs lines together into one block, up to a line that has a note or actions.
func section(s card.Section) (blocks []block) {
	var pending []string
	flush := func(note string, actions []card.Action) {
		blocks = append(blocks, paragraph(pending, note, actions)...)
		pending = nil
	}
	if s.Heading != "" || s.Apart {
		blocks = append(blocks, block{Block: slack.NewDividerBlock()})
	}
	if s.Heading != "" {
		pending = pieces(card.Text{{Text: s.Heading, Style: card.StrongStyle}})
	}
	for _, l := range s.Lines {
		if len(l.Actions) > 0 {
			flush("", nil)
		}
		pending = append(pending, pieces(append(card.Text{{Text: marked(l.Mark, "")}}, l.Text...))...)
		if len(l.Actions) > 0 || l.Note != "" {
			flush(l.Note, l.Actions)
		}
	}
	flush("", s.Actions)
	return blocks
}

// paragraph puts a single button beside the lines, and several below them.
func paragraph(lines []string, note string, actions []card.Action) (blocks []block) {
	for _, text := range pack(lines, "\n") {
		var accessory *slack.Accessory
		if only := buttons(actions); len(only) == 1 {
			accessory, actions = slack.NewAccessory(only[0]), nil
		}
		blocks = append(blocks, block{slack.NewSectionBlock(mrkdwn(text), nil, accessory), len(text) + maxLabel})
	}
	if note != "" {
		blocks = append(blocks, small(card.Text{{Text: note}})...)
	}
	return append(blocks, buttonRows(actions)...)
}

func buttonRows(actions []card.Action) (blocks []block) {
	for row := range slices.Chunk(buttons(actions), maxButtons) {
		blocks = append(blocks, block{slack.NewActionBlock("", row...), len(row) * maxLabel})
	}
	return blocks
}

// buttons leaves out any action whose intent is too large for Slack to hand back.
func buttons(actions []card.Action) (elements []slack.BlockElement) {
	for i, a := range actions {
		value, err := json.Marshal(a.Intent)
		if err != nil || len(value) > maxValue {
			continue
		}
		b := slack.NewButtonBlockElement(fmt.Sprintf("do-%d", i), string(value), plainText(a.Label, maxLabel))
		if a.Primary {
			b.Style = slack.StylePrimary
		}
		if a.Confirm != "" {
			b.Confirm = slack.NewConfirmationBlockObject(plainText(a.Label, 100), plainText(a.Confirm, 300), plainText(a.Label, 30), plainText("Not now", 30))
		}
		elements = append(elements, b)
	}
	return elements
}

// Intent reads back from a button's value what it was made to do.
func Intent(value string) (intent card.Intent, ok bool) {
	ok = json.Unmarshal([]byte(value), &intent) == nil && (len(intent.Calls) > 0 || intent.Form != "" || intent.Proposal != "")
	return intent, ok
}
