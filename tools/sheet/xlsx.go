package sheet

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"prodsec/tools/sheet/bounded"
	"prodsec/tools/sheet/xlsx"
)

// Unsaved is the text of a cell whose formula has no saved value.
const Unsaved = xlsx.Unsaved

// UnsavedAdvice tells the user how to fix such a cell.
const UnsavedAdvice = "recalculate the workbook in a spreadsheet and save it"

// A worksheet is the content of one sheet.
type worksheet struct {
	grid
	name   string
	merges []xlsx.Merge
	header header
}

func readWorkbook(data, name string, s *schema) (Table, error) {
	sheets, err := loadSheets(data, name, s)
	if err != nil {
		return Table{}, err
	}
	ws, err := chooseSheet(sheets, s)
	if err != nil {
		return Table{}, err
	}
	if err := ws.fillAcross(); err != nil {
		return Table{}, describeError(err)
	}

	h := ws.header
	for _, r := range ws.rows { // cells cannot shift here, so a wider row is a column with no header
		h.width = max(h.width, len(r.Cells))
	}

	t, err := s.table(h, h.below(ws.rows))
	if err != nil {
		return Table{}, fmt.Errorf("sheet %q: %w", ws.name, err)
	}
	return t, nil
}

// chooseSheet returns the only sheet whose header has a key. If none has, it
// returns the sheet with the best header, so that the error is about that one.
func chooseSheet(sheets []*worksheet, s *schema) (*worksheet, error) {
	best := sheets[0]
	var withKey []string
	for _, ws := range sheets {
		ws.header = s.findHeader(ws.rows)
		switch {
		case ws.header.hasKey:
			withKey = append(withKey, ws.name)
			best = ws
		case !best.header.hasKey && ws.header.isBetterThan(best.header):
			best = ws
		}
	}

	if len(withKey) > 1 {
		return nil, fmt.Errorf("several sheets could hold the table: %s; choose one with --sheet", quoteAll(withKey))
	}
	return best, nil
}

// loadSheets returns the named sheet or, if name is empty, all visible sheets. It returns at least one.
func loadSheets(data, name string, s *schema) ([]*worksheet, error) {
	book, err := xlsx.Open(data)
	if err != nil {
		return nil, describeError(err)
	}

	var (
		sheets []*worksheet
		names  []string
		used   usage
	)
	for _, tab := range book.Sheets {
		names = append(names, tab.Name)
		isDefault := name == "" && tab.Visible
		if !isDefault && !strings.EqualFold(Clean(tab.Name), Clean(name)) {
			continue
		}

		ws, err := loadSheet(book, tab, s, &used)
		if err != nil {
			return nil, describeError(err)
		}
		sheets = append(sheets, ws)
	}

	if len(sheets) == 0 {
		return nil, fmt.Errorf("the workbook has no visible sheet %q; give --sheet one of %s", name, quoteAll(names))
	}
	return sheets, nil
}

func loadSheet(book *xlsx.Book, tab xlsx.Sheet, s *schema, used *usage) (*worksheet, error) {
	ws := &worksheet{grid: grid{used: used}, name: tab.Name}
	mayBeField := map[int]bool{} // the columns that have a field's header in one of the first rows
	wanted := func(column int) bool { return len(ws.rows) < headerSearchRows || mayBeField[column] }
	addRow := func(r xlsx.Row) error {
		if len(ws.rows) < headerSearchRows {
			for column, cell := range r.Cells {
				if cell != "" && s.field(unwrap(cell)) != "" {
					mayBeField[column] = true
				}
			}
		}
		return ws.add(Row{Line: r.Line, Cells: r.Cells, Bold: r.Bold})
	}

	merges, err := book.Read(tab, wanted, addRow)
	if err != nil {
		return nil, err
	}
	ws.merges = merges

	slices.SortStableFunc(ws.rows, func(a, b Row) int { return cmp.Compare(a.Line, b.Line) })
	if err := ws.fillDown(); err != nil {
		return nil, err
	}
	return ws, nil
}

// describeError turns an error from reading a workbook into a message for the user.
func describeError(err error) error {
	if _, tooLarge := errors.AsType[bounded.LimitError](err); tooLarge {
		return fmt.Errorf("the workbook is too large: %w; "+
			"copy the table alone to a new workbook or to CSV, in parts if needed", err)
	}
	return fmt.Errorf("the file is damaged or is not an .xlsx workbook (%.200s); save it as .xlsx or CSV", err.Error())
}
