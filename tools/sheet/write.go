package sheet

import (
	"encoding/csv"
	"io"
	"regexp"
	"strings"
)

// A formula can begin a cell, or follow a character at which a spreadsheet set
// to another separator would begin one. Apostrophes that are already there
// count as part of it, which makes defusing reversible.
const (
	cellStart    = `(^|[;\t\r\n])`
	formulaSigns = "-=+@－＝＋＠"
	formula      = `(['" ]*[` + formulaSigns + `])`
)

var (
	live    = regexp.MustCompile(cellStart + formula)
	defused = regexp.MustCompile(cellStart + `'` + formula)
)

// Write writes records as CSV in UTF-8, with the byte-order mark by which Excel
// knows the encoding. Text that a spreadsheet would run as a formula gets an
// apostrophe before it, which [Read] takes off again.
func Write(w io.Writer, records [][]string) error {
	if _, err := io.WriteString(w, "\ufeff"); err != nil {
		return err
	}
	out := csv.NewWriter(w)
	var safe []string
	for _, record := range records {
		safe = safe[:0]
		for _, cell := range record {
			safe = append(safe, defuse(cell))
		}
		if err := out.Write(safe); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func defuse(cell string) string {
	if !strings.ContainsAny(cell, formulaSigns) {
		return cell
	}
	return live.ReplaceAllString(cell, "$1'$2")
}

// restore undoes defuse.
func restore(cell string) string {
	if !strings.Contains(cell, "'") {
		return cell
	}
	return defused.ReplaceAllString(cell, "$1$2")
}
