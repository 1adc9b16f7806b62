package roster

import (
	"errors"
	"fmt"
	"strings"

	"prodsec/tools/sheet"
)

var errShifted = errors.New("the row has fewer cells than the header, and a yes or no where no answer belongs; " +
	"add the separator that is missing")

// checkRow returns an error if a row reads as a product but may be something else.
func (l layout) checkRow(r sheet.Row) error {
	if r.Overflow {
		return errors.New("the row has more cells than the header; put quotes around a cell that holds the separator")
	}
	if l.hasShifted(r) {
		return errShifted
	}
	if l.answersAreHeaders(r) {
		return errors.New("the row looks like a second header; give each table a file of its own")
	}

	for _, field := range []string{fieldID, fieldName} {
		if err := l.checkKey(r, field); err != nil {
			return err
		}
	}

	if l.footer > 0 && r.Line >= l.footer {
		return fmt.Errorf("%.60q looks like a note below the table; "+
			"remove it or, if it is a product, the empty rows above it", r.Filled()[0])
	}
	return nil
}

// checkKey returns an error if a row's id or name has no value, or looks like a total or a header.
func (l layout) checkKey(r sheet.Row, field string) error {
	cell := sheet.Clean(l.Cell(r, field))
	switch {
	case cell == sheet.Unsaved:
		header := l.Columns[field].Header
		return fmt.Errorf("the cell under %q is a formula with no saved value; %s", header, sheet.UnsavedAdvice)
	case strings.HasPrefix(cell, "'"): // escaped, so it is a product
		return nil
	case totalLabel.MatchString(cell):
		return fmt.Errorf("%q looks like a total; remove the row or, if it is a product, write '%s", cell, cell)
	case keyHeaders[sheet.Fold(cell)] && l.countHeaders(r) > 1:
		return fmt.Errorf("the row looks like a second header; "+
			"give each table a file of its own or, if it is a product, write '%s", cell)
	}
	return nil
}

// hasShifted reports whether a short row lacks a cell before its answers, rather than after them.
func (l layout) hasShifted(r sheet.Row) bool {
	// A file of bad rows gives a short row its full width.
	wasShort := l.Cell(r, fieldCause) == errShifted.Error()
	if !r.Short && !wasShort {
		return false
	}

	for i, cell := range r.Cells {
		_, isYesOrNo := parseYesNo(sheet.Clean(cell))
		if isYesOrNo && !l.isQuestionColumn(i) && !countText.MatchString(cell) {
			return true
		}
	}
	return false
}

func (l layout) isQuestionColumn(index int) bool {
	for _, question := range l.questions {
		if column, ok := l.Columns[question]; ok && column.Index == index {
			return true
		}
	}
	return false
}

// answersAreHeaders reports whether two of a row's answer cells hold headers, or its only one does.
func (l layout) answersAreHeaders(r sheet.Row) bool {
	var columns, headers int
	for _, question := range l.questions {
		if _, ok := l.Columns[question]; ok {
			columns++
		}
		if l.headers[sheet.Fold(l.Cell(r, question))] {
			headers++
		}
	}
	return headers > 0 && headers >= min(2, columns)
}

// countHeaders returns how many different headers a row's cells hold.
func (l layout) countHeaders(r sheet.Row) int {
	seen := map[string]bool{}
	for _, cell := range r.Cells {
		if folded := sheet.Fold(cell); l.headers[folded] {
			seen[folded] = true
		}
	}
	return len(seen)
}
