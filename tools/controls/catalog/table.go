package catalog

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"prodsec/tools/sheet"
)

var errNoBaselines = errors.New("--baseline needs a spreadsheet of SP 800-53 with a column for that baseline; " +
	"in OSCAL, each baseline has a catalog of its own")

func (f *File) readTable(data string, opt Options) error {
	t, err := sheet.Parse(data, sheet.Options{
		Fields:   slices.Concat(fields, nistFields),
		Map:      opt.Map,
		Encoding: opt.Encoding,
		Sheet:    opt.Sheet,
	})
	if errors.Is(err, sheet.ErrNoKey) && opt.Baseline == "" {
		if csfTable, ok := parseCSF(data, opt); ok {
			return f.addCSFRows(csfTable)
		}
	}
	if err != nil {
		return err
	}
	return f.addRows(t, opt.Baseline)
}

// addRows adds the controls that are marked for the baseline, or all if that is empty.
func (f *File) addRows(t sheet.Table, baseline string) error {
	baselineField := baseline + " baseline"
	if _, ok := t.Columns[baselineField]; !ok && baseline != "" {
		return errNoBaselines
	}

	isNIST := isSP80053(t)
	f.Unused = unusedColumns(t, isNIST)

	nist := sp80053Table{Table: t, titles: map[string]string{}}
	for i, r := range t.Rows {
		if i > 0 && repeatsRow(t, r, t.Rows[i-1]) {
			continue
		}

		place := fmt.Sprint("row ", r.Line)
		switch {
		case isHeading(t, r):
			f.Skipped = append(f.Skipped, fmt.Sprintf("%s: %.60q", place, r.Filled()[0]))
		case r.Overflow:
			f.addProblem(place, "it has more cells than the header; put quotes around a cell that has a comma")
		case isNIST && nist.isWithdrawn(r):
			f.Withdrawn++
		default:
			c, ok := f.parseControl(place, func(field string) string { return t.Cell(r, field) })
			if !ok {
				break
			}
			if isNIST {
				nist.adapt(&c, r)
			}
			if baseline == "" || isMarked(t.Cell(r, baselineField)) {
				f.addEntry(c, place)
			}
		}

		if err := f.checkSize(); err != nil {
			return err
		}
	}
	return nil
}

// unusedColumns includes the columns of nistFields if the table is not NIST's.
func unusedColumns(t sheet.Table, isNIST bool) []string {
	unused := t.Unused
	for _, field := range nistFields {
		if column, ok := t.Columns[field.Name]; ok && !isNIST {
			unused = append(unused, column.Header)
		}
	}
	return unused
}

// repeatsRow reports whether a row has the same control as the one above. Cells that are merged down cause that.
func repeatsRow(t sheet.Table, r, above sheet.Row) bool {
	for field := range t.Columns {
		if t.Cell(r, field) != t.Cell(above, field) {
			return false
		}
	}
	return t.Cell(r, "id") != "" && !r.Overflow
}

func isHeading(t sheet.Table, r sheet.Row) bool {
	if r.Banner {
		return true
	}
	isSingleCell := len(r.Filled()) == 1 && len(t.Columns) > 1
	return isSingleCell && !strings.ContainsAny(t.Cell(r, "id"), "0123456789")
}
