package sheet

import (
	"errors"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A small file can describe a vast table, so the table has limits of its own.
const (
	maxRows  = 1 << 20
	maxCells = 25e6
)

// Clean returns text as it looks: composed, without zero-width spaces, and with
// one plain space for each run of spaces, no-break spaces and line breaks.
func Clean(s string) string {
	ascii := !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
	if ascii && !strings.Contains(s, "  ") { // nearly every cell
		return strings.TrimSpace(s)
	}
	s = strings.Map(func(r rune) rune {
		switch r {
		case '\u00ad', '\u200b', '\u200e', '\u200f', '\u2060', '\ufeff':
			return -1
		}
		return r
	}, s)
	return norm.NFC.String(strings.Join(strings.Fields(s), " "))
}

// Fold returns the form in which headers are compared: their letters and
// digits in lower case. A header with neither, such as "#", stands for itself.
func Fold(header string) string {
	header = Clean(header)
	folded := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
	if folded == "" {
		return header
	}
	return folded
}

// A grid collects the rows of a file that are not empty.
type grid struct {
	rows  []Row
	cells int
}

func (g *grid) add(line int, cells []string) error {
	if g.cells += len(cells); g.cells > maxCells || len(g.rows) == maxRows {
		return errors.New("the table has over a million rows or 25 million cells; split it")
	}
	for i, c := range cells {
		c = strings.TrimSpace(c)
		if len(c) > 2 && strings.HasPrefix(c, `="`) && strings.Index(c[2:], `"`) == len(c)-3 {
			c = c[2 : len(c)-1] // ="4.10" is how exports keep Excel from making a number
		}
		cells[i] = restore(c)
	}
	if slices.ContainsFunc(cells, func(c string) bool { return Clean(c) != "" }) {
		g.rows = append(g.rows, Row{Line: line, Cells: cells})
	}
	return nil
}
