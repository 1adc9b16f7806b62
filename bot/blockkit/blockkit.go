// Package blockkit draws cards in Slack's Block Kit.
//
// All escaping and all of Slack's size limits are handled here. Whatever a card holds, the result is valid,
// pings nobody, and has only the links that the card marks as links.
package blockkit

import (
	"github.com/slack-go/slack"

	"prodsec/tools/card"
)

// Slack's limits for a message. We measure sizes in bytes, which is never less than the number of characters.
const (
	maxBlocks = 50
	// maxMessageText is not documented: Slack refuses a message at about 13,200.
	maxMessageText = 12000
	maxSummary     = 300
)

// A Message fits one Slack message.
type Message struct {
	// Text is the notification. It is escaped, and must be sent with parse=none.
	Text   string
	Blocks []slack.Block
	// WithoutCharts has the same blocks, with each chart as text. It is nil if there is no chart.
	WithoutCharts []slack.Block
}

// Messages draws all of the cards, in as many messages as that takes.
func Messages(cards ...card.Card) []Message {
	var messages []Message
	rest := cardBlocks(cards)
	for len(rest) > 0 {
		n := countFitting(rest, maxBlocks, maxMessageText)
		messages = append(messages, newMessage(cards, rest[:n]))
		rest = rest[n:]
	}
	return messages
}

// Single draws cards in one message. What does not fit is left out, and the message says so.
func Single(cards ...card.Card) Message {
	return newMessage(cards, truncate(cardBlocks(cards), maxBlocks, maxMessageText))
}

func newMessage(cards []card.Card, blocks []block) Message {
	text := card.Clip(summary(cards), maxSummary)
	m := Message{Text: entityEscaper.Replace(text), Blocks: slackBlocks(blocks)}
	if charted := withCharts(blocks); charted != nil {
		m.WithoutCharts = m.Blocks
		m.Blocks = charted
	}
	return m
}

// summary prefers a title to a first line, because the model may have written the line.
func summary(cards []card.Card) string {
	for _, c := range cards {
		if c.Title != "" {
			return c.Title
		}
	}
	for _, c := range cards {
		if text := c.Summary(); text != "" {
			return text
		}
	}
	return "prodsec"
}

// A block is a Slack block and the size of its text.
type block struct {
	slack.Block
	size int
	// chart, if set, can take the block's place in a message.
	chart *slack.DataVisualizationBlock
}

func slackBlocks(blocks []block) []slack.Block {
	out := make([]slack.Block, len(blocks))
	for i, b := range blocks {
		out[i] = b.Block
	}
	return out
}

// countFitting returns how many of the first blocks are within both limits.
func countFitting(blocks []block, maxCount, maxSize int) int {
	size := 0
	for i, b := range blocks {
		size += b.size
		if i == maxCount || size > maxSize {
			return i
		}
	}
	return len(blocks)
}

// truncate replaces the blocks that do not fit with a note that says so.
func truncate(blocks []block, maxCount, maxSize int) []block {
	if countFitting(blocks, maxCount, maxSize) == len(blocks) {
		return blocks
	}
	note := contextBlock("The rest does not fit here. /blockers and /prodsec show more.")
	kept := countFitting(blocks, maxCount-1, maxSize-note.size)
	return append(blocks[:kept], note)
}
