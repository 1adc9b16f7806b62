package xlsx

import (
	"encoding/xml"
	"fmt"
	"strings"

	"github.com/xuri/excelize/v2"

	"prodsec/tools/sheet/bounded"
)

// Unsaved is the text of a cell whose formula has no saved value. Programs other than
// spreadsheets write formulas without calculating them.
const Unsaved = "(a formula with no saved value)"

const maxMerges = 500_000

// A Row is a row that has a value.
type Row struct {
	Line  int
	Cells []string // up to the last that has a value; valid until the next row is read
	Bold  bool     // every cell that has a value is bold
}

// A Merge is a range of cells shown as one. Only the first of them holds the
// value. Rows count from 1 and columns from 0; both ends are included.
type Merge struct{ Top, Bottom, Left, Right int }

// Read gives each row of a sheet to add, and returns the sheet's merged ranges. Number formats
// are slow to apply, so they are applied only in the columns that are wanted at the time.
func (b *Book) Read(sheet Sheet, wanted func(column int) bool, add func(Row) error) ([]Merge, error) {
	r := sheetReader{book: b, wanted: wanted, add: add}
	if err := b.readPart(sheet.part, r.readSheet); err != nil {
		return nil, err
	}
	return r.merges, nil
}

type sheetReader struct {
	book   *Book
	x      *bounded.XML
	wanted func(column int) bool
	add    func(Row) error
	merges []Merge

	// A row or a cell that does not say where it is follows the one before.
	row    Row
	column int
	size   int // of the row's text
	value  cellText
}

func (r *sheetReader) readSheet(x *bounded.XML) error {
	r.x = x
	return x.Content(nil, func(e xml.StartElement) error {
		switch e.Name.Local {
		case "sheetData":
			return x.Each("row", r.readRow)
		case "mergeCells":
			return x.Each("mergeCell", r.readMerge)
		}
		return nil
	})
}

func (r *sheetReader) readRow(e xml.StartElement) error {
	line := intAttr(e, "r")
	if line <= 0 {
		line = r.row.Line + 1
	}
	r.row = Row{Line: line, Cells: r.row.Cells[:0], Bold: true}
	r.column = 0
	r.size = 0

	if err := r.x.Each("c", r.readCell); err != nil {
		return err
	}
	if len(r.row.Cells) == 0 {
		return nil
	}
	return r.add(r.row)
}

func (r *sheetReader) readCell(e xml.StartElement) error {
	r.column++
	if name := bounded.Attr(e, "r"); name != "" {
		column, err := excelize.ColumnNameToNumber(strings.TrimRight(name, "0123456789"))
		if err != nil {
			return fmt.Errorf("no cell can be %.20q", name)
		}
		r.column = column
	}
	if r.column > excelize.MaxColumns {
		return bounded.LimitError(fmt.Sprintf("row %d has over 16,384 cells", r.row.Line))
	}

	style := r.book.style(intAttr(e, "s"))
	if !r.wanted(r.column - 1) {
		style.format = numberFormat{}
	}
	text, err := r.readValue(bounded.Attr(e, "t"), style.format)
	if err != nil {
		return err
	}
	if text == "" {
		return nil
	}

	r.size += len(text)
	if r.size > 2*maxCellText {
		return bounded.LimitError(fmt.Sprintf("row %d is over 2 MB long", r.row.Line))
	}
	if missing := r.column - len(r.row.Cells); missing > 0 {
		r.row.Cells = append(r.row.Cells, make([]string, missing)...)
	}
	r.row.Cells[r.column-1] = text
	r.row.Bold = r.row.Bold && style.bold
	return nil
}

// readValue returns what a cell of the given kind displays.
func (r *sheetReader) readValue(kind string, format numberFormat) (string, error) {
	var hasFormula, hasValue bool
	r.value.Reset()
	err := r.x.Content(nil, func(e xml.StartElement) error {
		switch e.Name.Local {
		case "f":
			hasFormula = true
		case "v":
			hasValue = true
			return r.x.Content(&r.value, nil)
		case "is":
			r.value.Reset()
			return r.value.readRich(r.x)
		}
		return nil
	})
	if err != nil {
		return "", err
	}

	raw := r.value.String()
	if hasFormula && r.book.isUnsaved(kind, raw, hasValue) {
		return Unsaved, nil
	}
	return r.book.display(kind, raw, format)
}

// These are the kinds of cell, as the attribute t gives them. Any other cell is a number.
const (
	kindBool        = "b"
	kindDate        = "d"
	kindError       = "e"
	kindFormulaText = "str"
	kindInlineText  = "inlineStr"
	kindSharedText  = "s"
)

// isUnsaved reports whether a formula's cell has no real result.
func (b *Book) isUnsaved(kind, raw string, hasValue bool) bool {
	if raw == "" {
		resultIsEmptyText := hasValue && kind == kindFormulaText
		return !resultIsEmptyText
	}

	// XlsxWriter saves 0 for every formula, and asks for them to be calculated when the workbook is opened.
	return b.uncalculated && raw == "0" && kind != kindSharedText && kind != kindBool
}

func (b *Book) display(kind, raw string, format numberFormat) (string, error) {
	if raw == "" {
		return "", nil
	}

	switch kind {
	case kindError, kindDate:
		return raw, nil
	case kindBool:
		if raw == "1" || raw == "true" {
			return "TRUE", nil
		}
		return "FALSE", nil
	case kindSharedText:
		text, err := b.shared.at(raw)
		if err != nil {
			return "", err
		}
		return b.renderer.text(format, unescape(text)), nil
	case kindFormulaText, kindInlineText:
		return b.renderer.text(format, unescape(raw)), nil
	}
	return b.renderer.number(format, strings.TrimSpace(raw))
}

func (r *sheetReader) readMerge(e xml.StartElement) error {
	r.book.merges++
	if r.book.merges > maxMerges {
		return bounded.LimitError("it has over 500,000 merged ranges")
	}

	first, last, isRange := strings.Cut(bounded.Attr(e, "ref"), ":")
	if !isRange {
		return nil
	}
	left, top, err := excelize.CellNameToCoordinates(first)
	if err != nil {
		return fmt.Errorf("no cell can be %.20q", first)
	}
	right, bottom, err := excelize.CellNameToCoordinates(last)
	if err != nil {
		return fmt.Errorf("no cell can be %.20q", last)
	}

	r.merges = append(r.merges, Merge{Top: top, Bottom: bottom, Left: left - 1, Right: right - 1})
	return nil
}
