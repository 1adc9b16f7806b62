package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxUnzipped bounds what a workbook may unpack to, all of it in memory.
const maxUnzipped = 250e6

// A worksheet is the content of one sheet.
type worksheet struct {
	name   string
	rows   []Row
	merges []merge
	header header
}

func readWorkbook(data []byte, name string, s *schema) (Table, error) {
	sheets, err := loadSheets(data, name)
	if err != nil {
		return Table{}, err
	}
	best := sheets[0]
	var keyed []string
	for _, ws := range sheets {
		ws.fillDown()
		ws.header = s.findHeader(ws.rows)
		if ws.header.keyed {
			keyed = append(keyed, ws.name)
		}
		if ws.header.keyed || !best.header.keyed && ws.header.beats(best.header) {
			best = ws
		}
	}
	if len(keyed) > 1 {
		return Table{}, fmt.Errorf("several sheets could hold the table: %s; choose one with --sheet", quote(keyed))
	}
	best.fillAcross()
	h := best.header
	for _, r := range best.rows { // cells cannot shift here, so a wider row is a column with no header
		h.Cells = padded(h.Cells, len(r.Cells))
	}
	t, err := s.table(h, h.below(best.rows))
	if err != nil {
		return Table{}, fmt.Errorf("sheet %q: %w", best.name, err)
	}
	return t, nil
}

// loadSheets returns the named sheet, or all that are visible: at least one.
func loadSheets(data []byte, name string) (sheets []*worksheet, err error) {
	book, err := excelize.OpenReader(bytes.NewReader(data),
		excelize.Options{UnzipSizeLimit: maxUnzipped, UnzipXMLSizeLimit: maxUnzipped})
	if err != nil && strings.Contains(err.Error(), "unzip size") { // the error has no type
		return nil, errors.New("the workbook unpacks to over 250 MB; save the sheet as CSV")
	}
	if err != nil {
		return nil, damaged(err)
	}
	defer func() { err = errors.Join(err, book.Close()) }()

	names := book.GetSheetList()
	for _, n := range names {
		visible, err := book.GetSheetVisible(n)
		if err != nil {
			return nil, damaged(err)
		}
		if name == "" && visible || strings.EqualFold(Clean(n), Clean(name)) {
			rows, err := loadRows(book, n)
			if err != nil {
				return nil, err
			}
			sheets = append(sheets, &worksheet{name: n, rows: rows})
		}
	}
	switch {
	case len(names) == 0:
		return nil, damaged(errors.New("no sheets"))
	case len(sheets) == 0:
		return nil, fmt.Errorf("the workbook has no visible sheet %q; give --sheet one of %s", name, quote(names))
	}
	return sheets, loadMerges(book, sheets)
}

// loadRows returns cells as their number format shows them, so that a version
// 4.10 does not become 4.1.
func loadRows(book *excelize.File, sheet string) ([]Row, error) {
	rows, err := book.Rows(sheet)
	if err != nil {
		return nil, damaged(err)
	}
	var g grid
	for line := 1; rows.Next(); line++ {
		cells, err := rows.Columns()
		if err != nil {
			return nil, damaged(err)
		}
		if err := g.add(line, cells); err != nil {
			return nil, err
		}
	}
	if err := rows.Close(); err != nil {
		return nil, damaged(err)
	}
	return g.rows, nil
}

func damaged(err error) error {
	return fmt.Errorf("the file is damaged or is not an .xlsx workbook (%w); save it as .xlsx or CSV", err)
}

func padded(cells []string, width int) []string {
	if len(cells) >= width {
		return cells
	}
	return slices.Concat(cells, make([]string, width-len(cells)))
}
