package product

import (
	"fmt"
	"slices"
	"unicode/utf8"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/product/roster"
)

// maxChannel is the length of Slack's longest channel name, with its #.
const maxChannel = 81

// A cell is one of a row's texts, and its limit in characters.
type cell struct {
	label string
	text  *string
	limit int
	// mustBeWhole is set if a part of the text would be useless.
	mustBeWhole bool
}

// limitCells shortens or empties the cells that a product cannot hold, and returns a note on each.
// Without it, one long cell would make the whole import fail.
func limitCells(row *roster.Row) []string {
	cells := []cell{
		{label: "id", text: &row.ID, limit: tools.MaxLine},
		{label: "name", text: &row.Name, limit: tools.MaxName},
		{label: "version", text: &row.Version, limit: tools.MaxLine},
		{label: "type", text: &row.Type, limit: tools.MaxName},
		{label: "environment", text: &row.Environment, limit: tools.MaxName},
		{label: "channel", text: &row.Channel, limit: maxChannel, mustBeWhole: true},
		{label: "repository", text: &row.RepositoryURL, limit: maxURL, mustBeWhole: true},
		{label: "test URL", text: &row.TestURL, limit: maxURL, mustBeWhole: true},
	}
	var notes []string
	for _, c := range cells {
		length := utf8.RuneCountInString(*c.text)
		if length <= c.limit {
			continue
		}
		note := fmt.Sprintf("the %s has %d characters, ", c.label, length)
		if c.mustBeWhole {
			*c.text = ""
			note += fmt.Sprintf("over the limit of %d, so it is left out", c.limit)
		} else {
			*c.text = tools.Shorten(*c.text, c.limit)
			note += fmt.Sprintf("so it is cut to %d", c.limit)
		}
		notes = append(notes, note)
	}

	row.Labels = slices.DeleteFunc(row.Labels, func(l rules.Label) bool {
		length := utf8.RuneCountInString(l.Value)
		if length > rules.MaxLabelValue {
			const format = "the label %s has %d characters, over the limit of %d, so it is left out"
			notes = append(notes, fmt.Sprintf(format, l.Name, length, rules.MaxLabelValue))
		}
		return length > rules.MaxLabelValue
	})

	for i, owner := range row.Owners {
		if owner.Name != "" && utf8.RuneCountInString(owner.String()) > tools.MaxLine {
			row.Owners[i] = rules.Person{Email: owner.Email, SlackID: owner.SlackID}
			note := fmt.Sprintf("the text before %.80s is too long for a name, so it is left out", owner.ID())
			notes = append(notes, note)
		}
	}
	return notes
}
