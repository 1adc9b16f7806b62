package sheet

import (
	"math"
	"slices"
	"strings"

	"prodsec/rules/lazyregexp"
)

// separators are tried in this order, unless the file names its own.
const separators = ",;\t|:^~"

// sepLine is an optional first line that tells Excel the separator. Excel does
// not show it as a row.
var sepLine = lazyregexp.New(`^"?(?i:sep)=([^\n"])"?[,;\t ]*\n`)

func readCSV(text string, s *schema) (Table, error) {
	candidates := separators
	if m := sepLine.FindStringSubmatch(text); m != nil {
		text = text[len(m[0]):]
		candidates = m[1]
	}

	sep := s.findSeparator(text, candidates)
	p := newCSVParser(text, sep)
	if err := p.readRows(maxRows + 1); err != nil {
		return Table{}, err
	}

	h := s.findHeader(p.rows)
	t, err := s.table(h, h.below(p.rows))
	if err != nil {
		return Table{}, err
	}

	for _, r := range t.Rows {
		if isJoinedRows(r, string(sep), h.width) {
			return Table{}, quoteError(r.Line)
		}
	}
	markOverflow(t.Rows, h.width)
	return t, nil
}

// findSeparator returns the candidate that gives the best header.
func (s *schema) findSeparator(text, candidates string) rune {
	var best header
	var found rune
	for i, sep := range candidates {
		p := newCSVParser(text, sep)
		// A wrong separator breaks quoting. The right one's error comes up again when the whole file is read.
		_ = p.readRows(headerSearchRows)

		h := s.findHeader(p.rows)
		isWider := h.score == best.score && h.Line == best.Line && h.width > best.width
		if i == 0 || h.isBetterThan(best) || isWider {
			best = h
			found = sep
		}
	}
	return found
}

// isJoinedRows reports whether a row is really several whole rows, joined by a
// stray quote that a later one happened to close.
func isJoinedRows(r Row, sep string, width int) bool {
	hasLineBreak := func(cell string) bool { return strings.Contains(cell, "\n") }
	if !slices.ContainsFunc(r.Cells, hasLineBreak) {
		return false
	}

	emptyCells := strings.Repeat(sep, r.width-len(r.Cells))
	record := strings.Join(r.Cells, sep) + emptyCells
	for line := range strings.SplitSeq(record, "\n") {
		if line != "" && strings.Count(line, sep) != width-1 {
			return false
		}
	}
	return true
}

// markOverflow flags rows that are narrower or wider than the header. Empty cells at the end count,
// since a shift may push out only those. They do not count if every row has them.
func markOverflow(rows []Row, width int) {
	narrowest := math.MaxInt
	for _, r := range rows {
		narrowest = min(narrowest, r.width)
	}

	for i, r := range rows {
		rows[i].Short = r.width < width
		rows[i].Overflow = r.width > max(width, narrowest) || len(r.Cells) > width
	}
}
