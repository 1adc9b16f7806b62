package sheet

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// table joins a header and the rows below it.
func (s *schema) table(h header, rows []Row) (Table, error) {
	if err := s.check(h); err != nil {
		return Table{}, err
	}
	columns, err := s.bind(h)
	if err != nil {
		return Table{}, err
	}

	t := Table{Columns: columns, Header: h.Cells, Rows: h.withoutRepeats(rows)}
	t.Unused = s.unusedColumns(h, t)
	for i, cell := range h.Cells {
		if name := Clean(cell); name != "" && s.field(name) == "" {
			t.Spare = append(t.Spare, Column{Index: i, Header: name})
		}
	}
	return t, nil
}

// unusedColumns names the columns that belong to no field, unless they are completely empty.
func (s *schema) unusedColumns(h header, t Table) []string {
	filled := make([]bool, h.width)
	for _, r := range t.Rows {
		for i, cell := range r.Cells[:min(len(r.Cells), h.width)] {
			filled[i] = filled[i] || cell != ""
		}
	}

	var unused []string
	for i := range h.width {
		name := Clean(h.cell(i))
		if column, ok := t.Columns[s.field(name)]; ok && column.Index == i {
			continue
		}

		if name != "" {
			unused = append(unused, fmt.Sprintf("%.200s", name))
		} else if filled[i] {
			unused = append(unused, "column "+columnName(i)+" (no header)")
		}
	}
	return unused
}

// check returns an error unless a header has a key and every column that the user mapped.
func (s *schema) check(h header) error {
	if len(h.Cells) == 0 {
		return errors.New("the file or sheet is empty")
	}

	names := h.Filled()
	for _, column := range s.columns {
		isColumn := func(name string) bool { return Fold(name) == Fold(column) }
		if !slices.ContainsFunc(names, isColumn) {
			return fmt.Errorf("--map names no column %q; the columns in row %d are %s", column, h.Line, quoteAll(names))
		}
	}

	if !h.hasKey {
		return fmt.Errorf("%w is %s: row %d has %s; add a header, or name the column with --map COLUMN=FIELD",
			ErrNoKey, strings.Join(s.keys, " or "), h.Line, quoteAll(names))
	}
	return nil
}

// If several headers stand for one field, the one with the highest priority is used.
const (
	priorityFallback = iota
	priorityKnown
	priorityMapped
)

func (s *schema) priority(header string) int {
	folded := Fold(header)
	switch {
	case s.mapped[folded] != "":
		return priorityMapped
	case s.fallback[folded]:
		return priorityFallback
	}
	return priorityKnown
}

// bind gives each field the column with the highest priority.
func (s *schema) bind(h header) (map[string]Column, error) {
	highest := map[string]int{}
	for _, cell := range h.Cells {
		field := s.field(cell)
		highest[field] = max(highest[field], s.priority(cell))
	}

	columns := map[string]Column{}
	for i, cell := range h.Cells {
		field := s.field(cell)
		if field == "" || field == Ignore || s.priority(cell) < highest[field] {
			continue
		}

		name := Clean(cell)
		if first, ok := columns[field]; ok {
			fix := fmt.Sprintf("ignore one, as in --map %q", name+"="+Ignore)
			if Fold(first.Header) == Fold(name) {
				fix = "rename or remove one"
			}
			return nil, fmt.Errorf("row %d: columns %s (%q) and %s (%q) both give %s; %s",
				h.Line, columnName(first.Index), first.Header, columnName(i), name, field, fix)
		}
		columns[field] = Column{Index: i, Header: name}
	}
	return columns, nil
}

// withoutRepeats drops the rows that repeat the header. They appear where
// two files were joined or a report starts a new page.
func (h header) withoutRepeats(rows []Row) []Row {
	names := make([]string, len(h.Cells))
	for i, cell := range h.Cells {
		names[i] = Clean(cell)
	}

	matches := func(name, cell string) bool { return strings.EqualFold(name, Clean(cell)) }
	isRepeat := func(r Row) bool { return slices.EqualFunc(names, r.Cells, matches) }
	return slices.DeleteFunc(rows, isRepeat)
}

// columnName names a column as a spreadsheet does, or by number beyond the last letter.
func columnName(index int) string {
	name, err := excelize.ColumnNumberToName(index + 1)
	if err != nil {
		return strconv.Itoa(index + 1)
	}
	return name
}

// quoteAll lists names for a message. The list stays short whatever the file holds.
func quoteAll(names []string) string {
	const limit = 40
	var quoted []string
	for _, name := range names[:min(len(names), limit)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", name))
	}
	if len(names) > limit {
		quoted = append(quoted, "...")
	}
	return strings.Join(quoted, ", ")
}
