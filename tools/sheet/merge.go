package sheet

import (
	"slices"
	"sort"

	"prodsec/tools/sheet/bounded"
	"prodsec/tools/sheet/xlsx"
)

const errMerged = bounded.LimitError("its merged ranges cover over 6 million cells")

// covered returns the rows that a merge is part of.
func (ws *worksheet) covered(m xlsx.Merge) []Row {
	from := sort.Search(len(ws.rows), func(i int) bool { return ws.rows[i].Line >= m.Top })
	rows := ws.rows[from:]
	count := sort.Search(len(rows), func(i int) bool { return rows[i].Line > m.Bottom })
	return rows[:count]
}

// fillDown copies a merged value to each row that it covers.
func (ws *worksheet) fillDown() error {
	for _, m := range ws.merges {
		rows := ws.covered(m)
		if len(rows) == 0 || rows[0].Line != m.Top || rows[0].cell(m.Left) == "" {
			continue
		}
		for i := 1; i < len(rows); i++ {
			if err := ws.set(&rows[i], m.Left, rows[0].Cells[m.Left]); err != nil {
				return err
			}
		}
	}
	return nil
}

// fillAcross copies a merged value below the header to each covered column that
// has a header. A value that is alone in its row makes the row a banner instead.
func (ws *worksheet) fillAcross() error {
	h := ws.header
	visited := 0
	for _, m := range ws.merges {
		m.Top = max(m.Top, h.Line+1)
		m.Right = min(m.Right, len(h.Cells)-1)
		if m.Right <= m.Left {
			continue
		}

		rows := ws.covered(m)
		visited += len(rows) * (m.Right - m.Left)
		if visited > maxCells {
			return errMerged
		}
		for i := range rows {
			if err := ws.fillRow(&rows[i], m); err != nil {
				return err
			}
		}
	}
	return nil
}

func (ws *worksheet) fillRow(r *Row, m xlsx.Merge) error {
	text := r.cell(m.Left)
	if text == "" || r.Banner {
		return nil
	}

	isFilled := func(cell string) bool { return cell != "" }
	isAlone := len(r.Cells) == m.Left+1 && !slices.ContainsFunc(r.Cells[:m.Left], isFilled)
	for column := m.Left + 1; column <= m.Right; column++ {
		if ws.header.Cells[column] == "" {
			continue
		}
		if isAlone {
			r.Banner = true
			return nil
		}
		if err := ws.set(r, column, text); err != nil {
			return err
		}
	}
	return nil
}
