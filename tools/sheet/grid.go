package sheet

import (
	"slices"
	"strings"

	"prodsec/tools/sheet/bounded"
)

// A small file can describe a huge table, so the table has limits of its own.
// They keep an import within 512 MB of memory.
const (
	maxRows    = 250_000
	maxColumns = 16_384
	maxCells   = 6_000_000
	maxText    = 64_000_000
)

// A usage counts what a file's tables hold, against the limits.
type usage struct{ rows, cells, text int }

func (u *usage) add(more usage) error {
	u.rows += more.rows
	u.cells += more.cells
	u.text += more.text
	switch {
	case u.rows > maxRows:
		return bounded.LimitError("it has over 250,000 rows")
	case u.cells > maxCells:
		return bounded.LimitError("it has over 6 million cells, counting the empty ones before each row's last")
	case u.text > maxText:
		return bounded.LimitError("its cells hold over 64 MB of text")
	}
	return nil
}

// A grid collects the rows of a file that are not empty.
type grid struct {
	rows []Row
	used *usage
}

// add keeps a copy of the row, without the empty cells at its end.
func (g *grid) add(r Row) error {
	r.width = len(r.Cells)
	var textSize, end int
	for i, cell := range r.Cells {
		if cell == "" {
			continue
		}
		textSize += len(cell)
		r.Cells[i] = unwrap(cell)
		if r.Cells[i] != "" {
			end = i + 1
		}
	}
	if err := g.used.add(usage{cells: end, text: textSize}); err != nil {
		return err
	}
	if !slices.ContainsFunc(r.Cells[:end], isVisible) {
		return nil
	}

	r.Cells = slices.Clone(r.Cells[:end])
	g.rows = append(g.rows, r)
	return g.used.add(usage{rows: 1})
}

func isVisible(cell string) bool { return Clean(cell) != "" }

// unwrap removes what an export put around a cell's text to protect it from a spreadsheet.
func unwrap(cell string) string {
	cell = strings.TrimSpace(cell)

	// Exports write ="4.10" so that Excel does not turn the text into a number.
	if rest, ok := strings.CutPrefix(cell, `="`); ok {
		text, after, isClosed := strings.Cut(rest, `"`)
		if isClosed && after == "" {
			cell = text
		}
	}
	return unescapeFormulas(cell)
}

// set puts text in a cell of one of the grid's rows.
func (g *grid) set(r *Row, column int, text string) error {
	missing := max(0, column+1-len(r.Cells))
	if err := g.used.add(usage{cells: missing, text: len(text)}); err != nil {
		return err
	}
	r.Cells = append(r.Cells, make([]string, missing)...)
	r.Cells[column] = text
	return nil
}
