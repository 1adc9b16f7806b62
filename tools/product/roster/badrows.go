package roster

import (
	"io"
	"slices"

	"prodsec/tools/sheet"
)

// fieldCause is the column that [Source.WriteBadRows] adds. An import takes nothing from it.
const (
	fieldCause  = "skipped_because"
	causeHeader = "Skipped because"
)

// A Source is a table as it was read.
type Source struct {
	header []string
	cells  map[int][]string // by line
	// cause is the index of the column of causes. It is after the header's last, unless the table had one.
	cause int
}

func newSource(t sheet.Table) *Source {
	s := &Source{header: t.Header, cells: make(map[int][]string, len(t.Rows)), cause: len(t.Header)}
	if column, ok := t.Columns[fieldCause]; ok {
		s.cause = column.Index
	}
	for _, r := range t.Rows {
		s.cells[r.Line] = r.Cells
	}
	return s
}

// WriteBadRows writes the rows that have problems as CSV: their own columns, and then the cause.
func (s *Source) WriteBadRows(w io.Writer, problems []Problem) error {
	records := [][]string{s.withCause(s.header, causeHeader)}
	for _, p := range problems {
		records = append(records, s.withCause(s.cells[p.Line], p.Cause))
	}
	return sheet.Write(w, records)
}

// withCause puts the cause among the cells. Any beyond the header stay beyond it, so the row is still refused.
func (s *Source) withCause(cells []string, cause string) []string {
	record := make([]string, max(len(cells), len(s.header)))
	copy(record, cells)
	if s.cause < len(s.header) {
		record[s.cause] = cause
		return record
	}
	return slices.Insert(record, s.cause, cause)
}
