package sheet

import (
	"archive/zip"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"
)

// A book builds a workbook, whose first sheet is Sheet1. Its methods fail the test on an error.
type book struct {
	file *excelize.File
	t    *testing.T
}

func newBook(t *testing.T, rows ...[]any) book {
	t.Helper()
	b := book{file: excelize.NewFile(), t: t}
	t.Cleanup(func() {
		if err := b.file.Close(); err != nil {
			t.Error(err)
		}
	})
	b.fill("Sheet1", rows...)
	return b
}

func (b book) fill(sheet string, rows ...[]any) {
	b.t.Helper()
	if _, err := b.file.NewSheet(sheet); err != nil {
		b.t.Fatal(err)
	}
	for i, row := range rows {
		if err := b.file.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row); err != nil {
			b.t.Fatal(err)
		}
	}
}

// setFormat gives a range of Sheet1 a number format.
func (b book) setFormat(from, to, format string) {
	b.t.Helper()
	style, err := b.file.NewStyle(&excelize.Style{CustomNumFmt: &format})
	if err != nil {
		b.t.Fatal(err)
	}
	if err := b.file.SetCellStyle("Sheet1", from, to, style); err != nil {
		b.t.Fatal(err)
	}
}

func (b book) save() string {
	b.t.Helper()
	path := filepath.Join(b.t.TempDir(), "list.xlsx")
	if err := b.file.SaveAs(path); err != nil {
		b.t.Fatal(err)
	}
	return path
}

func TestCellsAsDisplayed(t *testing.T) {
	b := newBook(t, []any{"name", "version", "owner"}, []any{"A", 2, true}, nil, []any{"B", 4.1, false, "aside"})
	b.setFormat("B2", "B2", "0.0")
	b.setFormat("B4", "B4", "0.00")
	checkRead(t, b.save(), Options{}, "2 A|2.0|TRUE", "4 B|4.10|FALSE", "column D (no header)")
}

func TestMergedCells(t *testing.T) {
	b := newBook(t,
		[]any{"Our products"},
		[]any{"name", "Details"},
		[]any{nil, "version", "owner"},
		[]any{"Cloud"},
		[]any{"A", 1, "me"},
		[]any{"B", 2},
		[]any{"C", "TBD"},
	)
	merges := map[string]string{"A1": "C1", "A2": "A3", "B2": "C2", "A4": "C4", "C5": "C6", "B7": "C7"}
	for from, to := range merges {
		if err := b.file.MergeCell("Sheet1", from, to); err != nil {
			t.Fatal(err)
		}
	}
	checkRead(t, b.save(), Options{}, "4 banner", "5 A|1|me", "6 B|2|me", "7 C|TBD|TBD")
}

func TestChoiceOfSheet(t *testing.T) {
	b := newBook(t, []any{"version", "owner"}, []any{1, "a list of choices"})
	b.fill("Current", []any{"name"}, []any{"A"})
	b.fill("Old", []any{"name"}, []any{"B"})
	b.fill("Empty")
	checkRefused(t, b.save(), Options{}, `"Current", "Old"; choose one with --sheet`)
	checkRefused(t, b.save(), Options{Sheet: "New"}, `one of "Sheet1", "Current", "Old"`)
	checkRefused(t, b.save(), Options{Sheet: "Sheet1"}, `sheet "Sheet1": no column is name`)

	if err := b.file.SetSheetVisible("Old", false); err != nil {
		t.Fatal(err)
	}

	chart := excelize.Chart{Type: excelize.Col, Series: []excelize.ChartSeries{{Values: "Sheet1!$A$2:$A$2"}}}
	if err := b.file.AddChartSheet("Chart", &chart); err != nil {
		t.Fatal(err)
	}
	checkRead(t, b.save(), Options{}, "2 A||")
	checkRead(t, b.save(), Options{Sheet: "old"}, "2 B||")
}

func TestOtherArchives(t *testing.T) {
	for size, want := range map[uint64]string{0: "not an .xlsx workbook", 250e6 + 1: "unpacks to over 250 MB"} {
		var archive strings.Builder
		w := zip.NewWriter(&archive)
		if _, err := w.CreateRaw(&zip.FileHeader{Name: "content.xml", UncompressedSize64: size}); err != nil {
			t.Fatal(err)
		}
		if err := w.Close(); err != nil {
			t.Fatal(err)
		}
		checkRefused(t, tempFile(t, archive.String()), Options{}, want)
	}
}

func TestEachSectionOfANumberFormat(t *testing.T) {
	for format, shown := range map[string]map[any]string{
		`"Yes";"Yes";"No"`:           {1: "Yes", -1: "Yes", 0: "No", "maybe": "maybe"},
		`[Color10]"✓";;[Red]\N\o`:    {1: "✓", -1: "", 0: "No"},
		`[=1]"Yes";[=0]"No";General`: {1: "Yes", 0: "No", 2.5: "2.5"},
		`[=0]"No";"Yes"`:             {1: "Yes", -1: "Yes", 0: "No"},
		`[>=5]"Yes";[<>3]"No";"Ask"`: {5: "Yes", 4: "No", 3: "Ask"},
		`[=1]"Yes"`:                  {1: "Yes", 0: "0"},
		`"Yes";"No"`:                 {1: "Yes", 0: "Yes", -1: "No"},
		`"Yes";;`:                    {1: "Yes", 0: ""},
		`"a;b";"c";"d";"("@")"`:      {1: "a;b", 0: "d", "x": "(x)"},
		`0.0;(0.0);"nil"`:            {2: "2.0", -2: "(2.0)", 0: "nil"},
		`"v"0.00`:                    {4.1: "v4.10"},
		`"v"General`:                 {4.1: "v4.1"},
		`[Red]0.0`:                   {-2: "-2.0"},
		`yyyy\-mm\-dd;@`:             {46388: "2027-01-01", "soon": "soon"},
		`@`:                          {12: "12", "4.10": "4.10"},
	} {
		for value, want := range shown {
			t.Run(fmt.Sprint(value, " as ", format), func(t *testing.T) {
				b := newBook(t, []any{"name", "version"}, []any{"A", value})
				b.setFormat("B2", "B2", format)
				checkRead(t, b.save(), Options{}, "2 A|"+want+"|")
			})
		}
	}
}

func TestFormatsApplyFarBelowTheHeader(t *testing.T) {
	rows := [][]any{{"name", "version"}}
	var want []string
	for line := 2; line <= 2*headerSearchRows; line++ {
		rows = append(rows, []any{"A", 0})
		want = append(want, fmt.Sprint(line, " A|No|"))
	}

	b := newBook(t, rows...)
	b.setFormat("B2", fmt.Sprint("B", len(rows)), `"Yes";"Yes";"No"`)
	checkRead(t, b.save(), Options{}, want...)
}
