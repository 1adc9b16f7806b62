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
	t := Table{Columns: columns, Rows: slices.DeleteFunc(rows, h.repeatedBy)}
	for i, cell := range h.Cells {
		name := Clean(cell)
		switch c, ok := columns[s.field(name)]; {
		case ok && c.Index == i:
		case name != "":
			t.Unused = append(t.Unused, name)
		case slices.ContainsFunc(t.Rows, func(r Row) bool { return r.cell(i) != "" }):
			t.Unused = append(t.Unused, "column "+letter(i)+" (no header)")
		}
	}
	return t, nil
}

// check reports whether a header has a key and every column that the user mapped.
func (s *schema) check(h header) error {
	if len(h.Cells) == 0 {
		return errors.New("the file or sheet is empty")
	}
	for _, column := range s.columns {
		if !slices.ContainsFunc(h.Filled(), func(c string) bool { return Fold(c) == Fold(column) }) {
			return fmt.Errorf("--map names no column %q; the columns in row %d are %s", column, h.Line, quote(h.Filled()))
		}
	}
	if !h.keyed {
		return fmt.Errorf("no column is %s: row %d has %s; add a header, or name the column with --map COLUMN=FIELD",
			strings.Join(s.keys, " or "), h.Line, quote(h.Filled()))
	}
	return nil
}

// bind gives each field its column. One that the user mapped displaces one that
// was only recognised.
func (s *schema) bind(h header) (map[string]Column, error) {
	chosen := map[string]bool{}
	for _, field := range s.mapped {
		chosen[field] = true
	}
	columns := map[string]Column{}
	for i, cell := range h.Cells {
		name, field := Clean(cell), s.field(cell)
		if field == "" || field == Ignore || chosen[field] && s.mapped[Fold(name)] == "" {
			continue
		}
		if first, ok := columns[field]; ok {
			fix := fmt.Sprintf("ignore one, as in --map %q", name+"="+Ignore)
			if Fold(first.Header) == Fold(name) {
				fix = "rename or remove one"
			}
			return nil, fmt.Errorf("row %d: columns %s (%q) and %s (%q) both give %s; %s",
				h.Line, letter(first.Index), first.Header, letter(i), name, field, fix)
		}
		columns[field] = Column{Index: i, Header: name}
	}
	return columns, nil
}

// repeatedBy reports whether a row is the header again, as it is where two
// files were joined or a report starts a new page.
func (h header) repeatedBy(r Row) bool {
	for i := range max(len(h.Cells), len(r.Cells)) {
		if !strings.EqualFold(Clean(h.cell(i)), Clean(r.cell(i))) {
			return false
		}
	}
	return true
}

// letter names a column as a spreadsheet does, or by number beyond the last letter.
func letter(index int) string {
	name, err := excelize.ColumnNumberToName(index + 1)
	if err != nil {
		return strconv.Itoa(index + 1)
	}
	return name
}

// quote lists names in a message, which stays short whatever the file holds.
func quote(names []string) string {
	const most = 40
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", name))
	}
	if len(names) > most {
		quoted = append(quoted, "...")
	}
	return strings.Join(quoted, ", ")
}
