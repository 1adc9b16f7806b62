package sheet

import (
	"encoding/csv"
	"io"
	"strings"

	"prodsec/rules/lazyregexp"
)

// A formula can start a cell. It can also follow a character that a spreadsheet
// with other settings reads as a separator. Apostrophes that are already there
// count as part of the formula, so that escaping can be undone.
const (
	cellStart    = `(^|[;\t\r\n])`
	formulaSigns = "-=+@－＝＋＠"
	formula      = `(['" ]*[` + formulaSigns + `])`
)

var (
	rawFormula     = lazyregexp.New(cellStart + formula)
	escapedFormula = lazyregexp.New(cellStart + `'` + formula)
)

// Write writes records as CSV in UTF-8, with the byte-order mark that tells Excel
// the encoding. Text that a spreadsheet would run as a formula gets an
// apostrophe before it, which [Read] removes.
func Write(w io.Writer, records [][]string) error {
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return err
	}

	out := csv.NewWriter(w)
	var safe []string
	for _, record := range records {
		safe = safe[:0]
		for _, cell := range record {
			safe = append(safe, escapeFormulas(cell))
		}
		if err := out.Write(safe); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func escapeFormulas(cell string) string {
	if !strings.ContainsAny(cell, formulaSigns) {
		return cell
	}
	return rawFormula.ReplaceAllString(cell, "$1'$2")
}

// unescapeFormulas undoes escapeFormulas.
func unescapeFormulas(cell string) string {
	if !strings.Contains(cell, "'") {
		return cell
	}
	return escapedFormula.ReplaceAllString(cell, "$1$2")
}
