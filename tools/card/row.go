package card

import (
	"strings"
	"unicode/utf8"
)

// These limits, in characters, keep a row to one line of a Slack message, with a button beside it.
const (
	rowWidth    = 76
	maxRowTitle = 36
	// minRowItems is the room that the items get, even if the row must then wrap.
	minRowItems = 32
)

// Row draws one line of an overview: a title, as many of the items as fit, a count of the others, and faint details.
// It may show only the first clause of an item, so the row needs a button that leads to the whole.
func Row(mark Mark, title string, items []string, details ...string) Line {
	title = Clip(title, maxRowTitle)
	detail := Join(details...)
	room := max(rowWidth-utf8.RuneCountInString(title+detail), minRowItems)

	line := NewLine(mark, Strong(title))
	if len(items) > 0 {
		line.Text = append(line.Text, Plain("  "+firstThatFit(items, room)))
	}
	if detail != "" {
		line.Text = append(line.Text, Plain("  "), Faint(detail))
	}
	return line
}

func firstThatFit(items []string, room int) string {
	if whole := strings.Join(items, "; "); utf8.RuneCountInString(whole) <= room {
		return whole
	}
	listed := Clip(firstClause(items[0]), room)
	for i, item := range items[1:] {
		longer := listed + "; " + firstClause(item)
		if utf8.RuneCountInString(longer) > room {
			return listed + " +" + Number(len(items)-1-i) + " more"
		}
		listed = longer
	}
	return listed
}

// firstClause cuts text before a comma or a bracket.
func firstClause(text string) string {
	text, _, _ = strings.Cut(text, " (")
	text, _, _ = strings.Cut(text, ", ")
	return text
}
