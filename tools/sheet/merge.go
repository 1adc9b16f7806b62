package sheet

import (
	"bytes"
	"slices"
	"sort"

	"github.com/xuri/excelize/v2"
)

// A merge is a range of cells shown as one. Only the first of them holds the
// value. Rows count from 1 and columns from 0; both ends are included.
type merge struct{ top, bottom, left, right int }

// loadMerges adds their merges to sheets whose rows have been read. It empties
// the book's sheets first, because excelize would build every cell in memory to
// list the merges, which takes several times as long as reading the rows.
func loadMerges(book *excelize.File, sheets []*worksheet) error {
	for name, part := range book.Pkg.Range {
		xml, _ := part.([]byte)
		start, end := bytes.Index(xml, []byte("<sheetData>")), bytes.LastIndex(xml, []byte("</sheetData>"))
		if 0 <= start && start < end {
			book.Pkg.Store(name, slices.Concat(xml[:start], []byte("<sheetData>"), xml[end:]))
		}
	}
	for _, ws := range sheets {
		if len(ws.rows) == 0 { // as in a chart, which cannot be asked for merges
			continue
		}
		ranges, err := book.GetMergeCells(ws.name, true)
		if err != nil {
			return damaged(err)
		}
		for _, r := range ranges {
			left, top, err := excelize.CellNameToCoordinates(r.GetStartAxis())
			if err != nil {
				return damaged(err)
			}
			right, bottom, err := excelize.CellNameToCoordinates(r.GetEndAxis())
			if err != nil {
				return damaged(err)
			}
			ws.merges = append(ws.merges, merge{top, bottom, left - 1, right - 1})
		}
	}
	return nil
}

// covered returns the rows that a merge is part of.
func (ws *worksheet) covered(m merge) []Row {
	from := sort.Search(len(ws.rows), func(i int) bool { return ws.rows[i].Line >= m.top })
	rows := ws.rows[from:]
	return rows[:sort.Search(len(rows), func(i int) bool { return rows[i].Line > m.bottom })]
}

// fillDown gives a merged value to each row that it covers.
func (ws *worksheet) fillDown() {
	for _, m := range ws.merges {
		rows := ws.covered(m)
		if len(rows) == 0 || rows[0].Line != m.top || rows[0].cell(m.left) == "" {
			continue
		}
		for i := range rows {
			rows[i].Cells = padded(rows[i].Cells, m.left+1)
			rows[i].Cells[m.left] = rows[0].Cells[m.left]
		}
	}
}

// fillAcross gives a merged value below the header to each headed column that
// it covers, unless it is alone in its row and so a banner.
func (ws *worksheet) fillAcross() {
	h := ws.header
	for _, m := range ws.merges {
		rows := ws.covered(m)
		for i := range rows {
			r := &rows[i]
			for col := m.left + 1; col <= min(m.right, len(h.Cells)-1); col++ {
				switch {
				case r.Line <= h.Line || h.Cells[col] == "" || r.cell(m.left) == "":
				case len(r.Filled()) == 1:
					r.Banner = true
				default:
					r.Cells = padded(r.Cells, col+1)
					r.Cells[col] = r.Cells[m.left]
				}
			}
		}
	}
}
