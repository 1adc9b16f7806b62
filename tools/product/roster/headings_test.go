package roster

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
)

// outcome lists the names of the products, then each skipped row after a "-", then each problem after a "!".
func outcome(f File) string {
	var all []string
	for _, r := range f.Rows {
		all = append(all, r.Name)
	}
	for _, p := range f.Skipped {
		all = append(all, "-"+strings.Split(p.Cause, `"`)[1])
	}
	for _, p := range f.Problems {
		all = append(all, "!"+p.Cause)
	}
	return strings.Join(all, "|")
}

func TestHeadingsAreNoProducts(t *testing.T) {
	for rows, want := range map[string]string{
		"Payments,,\nA,1,SaaS\nDevices,,\nB,1,SaaS":               "A|B|-Payments|-Devices",
		"A,1,SaaS\nLending\nB,1,SaaS":                             "A|B|-Lending",
		"Payments\nA,1,SaaS\nBare\nB,1,SaaS\n\nLending\nC,1,SaaS": "A|Bare|B|C|-Payments|-Lending",
		"A,1,SaaS\nBare\nB,1,SaaS\nLast":                          "A|Bare|B|Last",
		"A,1,SaaS\nLEGACY STACK\nB,1,SaaS\nLast":                  "A|B|Last|-LEGACY STACK",
		"Payments\nA,1,SaaS\nLending\nB,1,SaaS\nLast":             "A|B|Last|-Payments|-Lending",
		"Europe\nPayments\nA,1,SaaS\nLending\nB,1,SaaS":           "A|B|-Europe|-Payments|-Lending",
		"First\nSecond\nA,1,SaaS\nB,1,SaaS":                       "First|Second|A|B",
		"First\nA,1,SaaS\nBare\nLast":                             "First|A|Bare|Last",
		"Cloud products\nA,1\nBare\nB,2":                          "A|Bare|B|-Cloud products",
		"Cloud:\nA\n--- Edge ---\nB\n## Old\nC":                   "A|B|C|-Cloud:|---- Edge ---|-## Old",
		"Payments\nA,1,SaaS\nPayments total,1\nVirus Total,1":     "A|Virus Total|-Payments|-Payments total",
		"A,1,SaaS\nSubtotal EMEA,1\nTotal for 2026,1":             "A|-Subtotal EMEA|-Total for 2026",
		"A,1,SaaS\nNAME\nB,1,SaaS\nName:,Version,\nC,1,SaaS":      "A|B|C|-NAME|-Name:",
	} {
		f := read(t, "Name,Version,Type\n"+rows+"\n", nil)
		if got := outcome(f); got != want {
			t.Errorf("%q: got %s, want %s", rows, got, want)
		}
	}

	f := read(t, "ID,Name,Type\nPayments,,\nX-1,A,SaaS\n", nil)
	if got := outcome(f); got != "A|-Payments" {
		t.Errorf("a heading in the id column: got %s", got)
	}

	f = read(t, "ID,Name\n,Payments\nX-1,A\n,Lending\nX-2,B\n,New\n", nil)
	if got := outcome(f); got != "A|B|New|-Payments|-Lending" {
		t.Errorf("headings among products that have ids: got %s", got)
	}
}

// readBook reads a workbook with these rows, after change has been made to it.
func readBook(t *testing.T, rows [][]any, change func(*excelize.File) error) File {
	t.Helper()
	book := excelize.NewFile()
	for i, row := range rows {
		if err := book.SetSheetRow("Sheet1", fmt.Sprint("A", i+1), &row); err != nil {
			t.Fatal(err)
		}
	}
	if err := change(book); err != nil {
		t.Fatal(err)
	}

	path := filepath.Join(t.TempDir(), "products.xlsx")
	if err := book.SaveAs(path); err != nil {
		t.Fatal(err)
	}

	f, err := Read(path, Options{Questions: yesNoQuestions(questions)})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestABoldNameAloneIsAHeading(t *testing.T) {
	rows := [][]any{{"Name", "Version", "Type"}, {"A", 1, "SaaS"}, {"Lending"}, {"Bare"}, {"B", 1, "SaaS"}}
	f := readBook(t, rows, func(book *excelize.File) error {
		bold, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
		if err != nil {
			return err
		}
		return book.SetCellStyle("Sheet1", "A3", "A3", bold)
	})
	if got := outcome(f); got != "A|Bare|B|-Lending" {
		t.Errorf("got %s", got)
	}
}

func TestAFormulaWithNoValueIsNamed(t *testing.T) {
	f := readBook(t, [][]any{{"Name", "AI", "Notes"}, {"A"}, {nil, "yes"}}, func(book *excelize.File) error {
		for _, cell := range []string{"B2", "C2", "A3", "A4"} {
			if err := book.SetCellFormula("Sheet1", cell, "Z9"); err != nil {
				return err
			}
		}
		return nil
	})

	const advice = "; recalculate the workbook in a spreadsheet and save it"
	want := File{
		Rows:   []Row{{Line: 2, Name: "A"}},
		Unused: []string{"Notes"},
		Unclear: []Problem{
			{2, `the cell under "AI" is a formula with no saved value, so it is taken as unknown` + advice},
		},
		Problems: []Problem{{3, `the cell under "Name" is a formula with no saved value` + advice}},
		Skipped:  []Problem{{4, `"(a formula with no saved value)" is in a row with nothing to import` + advice}},
	}
	if diff := cmp.Diff(want, f); diff != "" {
		t.Errorf("Read (-want +got):\n%s", diff)
	}
}
