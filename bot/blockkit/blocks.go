package blockkit

import (
	"github.com/slack-go/slack"

	"prodsec/tools/card"
)

// maxHeader is Slack's limit for the text of a header block.
const maxHeader = 150

func cardBlocks(cards []card.Card) []block {
	var blocks []block
	for _, c := range cards {
		if c.Title != "" {
			blocks = append(blocks, headerBlock(markPrefix(c.Mark)+c.Title))
		}
		blocks = append(blocks, contextBlocks(c.Subtitle)...)
		for _, section := range c.Sections {
			blocks = append(blocks, sectionBlocks(section)...)
		}
		blocks = append(blocks, buttonRows(newButtons(c.Actions))...)
		blocks = append(blocks, contextBlocks(c.Footer)...)
	}
	return blocks
}

func headerBlock(title string) block {
	text := plainText(title, maxHeader)
	return block{Block: slack.NewHeaderBlock(text), size: len(text.Text)}
}

// contextBlocks draws text in Slack's small grey type.
func contextBlocks(text card.Text) []block {
	var blocks []block
	for _, chunk := range mrkdwnChunks(text) {
		blocks = append(blocks, contextBlock(chunk))
	}
	return blocks
}

func contextBlock(escaped string) block {
	return block{Block: slack.NewContextBlock("", mrkdwn(escaped)), size: len(escaped)}
}

// sectionBlocks joins lines into one paragraph, up to a line that has a note or buttons.
// A line with buttons is a paragraph by itself, so that the buttons are beside that line.
func sectionBlocks(section card.Section) []block {
	var (
		blocks []block
		lines  []string
	)
	endParagraph := func(note string, actions []card.Action) {
		blocks = append(blocks, paragraphBlocks(lines, note, actions)...)
		lines = nil
	}

	if section.Heading != "" || section.Apart {
		blocks = append(blocks, block{Block: slack.NewDividerBlock()})
	}
	if section.Heading != "" {
		lines = mrkdwnChunks(card.Text{{Text: section.Heading, Style: card.StrongStyle}})
	}

	for _, line := range section.Lines {
		hasButtons := len(line.Actions) > 0
		if hasButtons {
			endParagraph("", nil)
		}
		text := append(card.Text{{Text: markPrefix(line.Mark)}}, line.Text...)
		lines = append(lines, mrkdwnChunks(text)...)
		if hasButtons || line.Note != "" {
			endParagraph(line.Note, line.Actions)
		}
	}
	if section.Chart != nil {
		endParagraph("", nil)
		blocks = append(blocks, chartBlock(*section.Chart))
	}
	endParagraph("", section.Actions)
	return blocks
}

// paragraphBlocks puts a single button beside the lines, and several buttons below them.
func paragraphBlocks(lines []string, note string, actions []card.Action) []block {
	var blocks []block
	buttons := newButtons(actions)
	for _, text := range joinToFit(lines, "\n") {
		var accessory *slack.Accessory
		if len(buttons) == 1 {
			accessory = slack.NewAccessory(buttons[0])
			buttons = nil
		}
		section := slack.NewSectionBlock(mrkdwn(text), nil, accessory)
		blocks = append(blocks, block{Block: section, size: len(text) + maxLabel})
	}

	if note != "" {
		blocks = append(blocks, contextBlocks(card.Text{{Text: note}})...)
	}
	return append(blocks, buttonRows(buttons)...)
}
