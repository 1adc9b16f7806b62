package product

import (
	"fmt"
	"unicode/utf8"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/product/roster"
)

// maxChannel is the length of Slack's longest channel name, with its #.
const maxChannel = 81

// fitRow brings a row's cells within what a product can hold, and says what that took.
// One long cell would otherwise refuse the whole import.
func fitRow(row *roster.Row) (notes []string) {
	for _, cell := range []struct {
		label string
		text  *string
		limit int
		// whole means that a part of it would be of no use.
		whole bool
	}{
		{"id", &row.ID, tools.MaxLine, false},
		{"name", &row.Name, tools.MaxName, false},
		{"version", &row.Version, tools.MaxLine, false},
		{"type", &row.Type, tools.MaxName, false},
		{"environment", &row.Environment, tools.MaxName, false},
		{"channel", &row.Channel, maxChannel, true},
		{"repository", &row.RepositoryURL, maxURL, true},
		{"test URL", &row.TestURL, maxURL, true},
	} {
		length := utf8.RuneCountInString(*cell.text)
		switch {
		case length <= cell.limit:
		case cell.whole:
			*cell.text = ""
			notes = append(notes, fmt.Sprintf("the %s has %d characters, over the limit of %d, so it is left out", cell.label, length, cell.limit))
		default:
			*cell.text = tools.Shorten(*cell.text, cell.limit)
			notes = append(notes, fmt.Sprintf("the %s has %d characters, so it is cut to %d", cell.label, length, cell.limit))
		}
	}
	for i, owner := range row.Owners {
		if owner.Name != "" && utf8.RuneCountInString(owner.String()) > tools.MaxLine {
			row.Owners[i] = rules.Person{Email: owner.Email, SlackID: owner.SlackID}
			notes = append(notes, fmt.Sprintf("the text before %.80s is too long for a name, so it is left out", owner.ID()))
		}
	}
	return notes
}
