package roster

import (
	"slices"
	"strings"

	"prodsec/rules/lazyregexp"
	"prodsec/tools/sheet"
)

// These match rows that people and reports put among and below the products. The patterns are
// narrow, since Total Security and Notes are valid names for a product.
var (
	totalLabel = lazyregexp.New(`(?i)^(grand |sub-? ?)?(totals?|sum|count)( products| applications| apps| rows)?` +
		`( ?:.*| \(?\d+\)?| \(?\d+ \pL+\)?)?$`)
	subtotalLabel = lazyregexp.New(`(?i)^(sub-? ?total\b|totals? (for|of) )|\bsub-?total:?$`)
	countText     = lazyregexp.New(`^[\d.,% ]+(\pL+)?$`)
	noteText      = lazyregexp.New(`(?i)^([#*] |\x60{3}|\(?\d+ (products|applications|rows|records)\b|` +
		`page \d|end of (report|list)\b|(notes?|source|legend) ?:|` +
		`(generated|exported|printed|(last )?updated)(:| on | by | at | from | \d))`)
)

// maxTotalLabel is the length in bytes above which a cell is not the label of a total.
const maxTotalLabel = 200

// A layout is a table, with the facts about its rows that depend on the whole table.
type layout struct {
	sheet.Table
	questions    []string
	labelColumns []labelColumn
	headers      map[string]bool // the folded names and aliases of every field
	headings     map[int]bool    // by line
	sections     map[string]bool // the folded text of each heading
	footer       int             // the line on which notes below the table start, or 0
}

func newLayout(t sheet.Table, questions []string) layout {
	l := layout{
		Table:     t,
		questions: questions,
		headers:   map[string]bool{},
		sections:  map[string]bool{},
	}
	for _, f := range fields(questions) {
		l.headers[sheet.Fold(f.Name)] = true
		for _, alias := range f.Aliases {
			l.headers[sheet.Fold(alias)] = true
		}
	}

	l.footer = l.findFooter()
	l.headings = l.findHeadings()
	for _, r := range t.Rows {
		if r.Banner || l.headings[r.Line] {
			l.sections[sheet.Fold(r.Filled()[0])] = true
		}
	}
	return l
}

// findFooter returns the line of the first single cell that follows a gap below the last full row, or 0.
func (l layout) findFooter() int {
	footer := 0
	for i, r := range slices.Backward(l.Rows) {
		if len(r.Filled()) > 1 {
			return footer
		}
		if l.followsGap(i) {
			footer = r.Line
		}
	}
	return 0
}

// skipReason says what a row is if it is clearly not a product. Otherwise it returns "".
func (l layout) skipReason(r sheet.Row) string {
	filled := r.Filled()
	first := sheet.Clean(filled[0])
	switch {
	case r.Banner:
		return "a heading"
	case len(filled) == 1 && noteText.MatchString(first):
		return "a note"
	case l.headings[r.Line]:
		return "taken for a heading; if it is a product, fill in another of its cells"
	case l.labelsTotal(first) && !slices.ContainsFunc(filled[1:], isMoreThanCount):
		return "a total"
	case l.repeatsHeader(r):
		return "the header again"
	case r.Overflow:
		return ""
	}

	for field := range l.Columns {
		if cellValue(field, l.Cell(r, field)) != "" {
			return ""
		}
	}
	if slices.Contains(filled, sheet.Unsaved) {
		return "in a row with nothing to import; " + sheet.UnsavedAdvice
	}
	return "in a row with nothing to import"
}

// labelsTotal reports whether text labels the total of the table or, like "Payments total", of a section.
func (l layout) labelsTotal(text string) bool {
	if len(text) > maxTotalLabel {
		return false
	}
	if totalLabel.MatchString(text) || subtotalLabel.MatchString(text) {
		return true
	}
	if len(l.sections) == 0 {
		return false
	}

	folded := sheet.Fold(text)
	if section, ok := strings.CutSuffix(folded, "total"); ok && l.sections[section] {
		return true
	}
	section, ok := strings.CutPrefix(folded, "total")
	return ok && l.sections[section]
}

// repeatsHeader reports whether each filled cell of a row matches the header above it, after folding.
func (l layout) repeatsHeader(r sheet.Row) bool {
	repeated := 0
	for _, column := range l.Columns {
		if column.Index >= len(r.Cells) || r.Cells[column.Index] == "" {
			continue
		}
		cell := r.Cells[column.Index]
		if strings.HasPrefix(cell, "'") || sheet.Fold(cell) != sheet.Fold(column.Header) {
			return false
		}
		repeated++
	}
	return repeated > 0
}

func isMoreThanCount(cell string) bool {
	return !isPlaceholder(cell) && cell != sheet.Unsaved && !countText.MatchString(cell)
}
