package sheet

import (
	"archive/zip"
	"io"
	"maps"
	"strings"
	"testing"
)

const headerRow = `<row><c t="inlineStr"><is><t>name</t></is></c><c t="inlineStr"><is><t>version</t></is></c></row>`

// rawBook writes a workbook of one sheet, with the given parts in place of the usual ones.
func rawBook(t *testing.T, rows, after string, parts map[string]string) string {
	t.Helper()
	worksheet := "<worksheet><sheetData>" + headerRow + rows + "</sheetData>" + after + "</worksheet>"
	all := map[string]string{
		"xl/workbook.xml":            `<workbook><sheets><sheet name="S" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels": `<Relationships><Relationship Id="a" Target="/xl/s.xml"/></Relationships>`,
		"xl/s.xml":                   worksheet,
	}
	maps.Copy(all, parts)

	var archive strings.Builder
	w := zip.NewWriter(&archive)
	for name, content := range all {
		part, err := w.Create(name)
		if err != nil {
			t.Fatal(err)
		}
		if _, err := io.WriteString(part, content); err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return tempFile(t, archive.String())
}

func TestHugeWorkbooksAreRefusedWithTheCause(t *testing.T) {
	t.Parallel()

	run := "<r><t>" + strings.Repeat("x", 1000) + "</t></r>"
	styles := "<s><cellXfs>" + strings.Repeat("<xf/>", 200_001) + "</cellXfs></s>"
	shared := func(items string) map[string]string {
		return map[string]string{"xl/sharedStrings.xml": "<sst>" + items + "</sst>"}
	}
	for _, tt := range []struct {
		rows, after string
		parts       map[string]string
		want        string
	}{
		{parts: shared(strings.Repeat("<si/>", 4_000_001)), want: "over 4 million shared strings"},
		{parts: shared("<si" + strings.Repeat(` a=""`, 300_000) + "/>"), want: "a text or a tag of over 1 MB"},
		{
			parts: shared("<si>" + strings.Repeat(run, 2000) + "</si>"),
			want:  "a cell of over 1 MB",
		},
		{
			parts: shared("<si><t>" + strings.Repeat("x", 30_000) + "</t></si>"),
			rows:  strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 3000),
			want:  "over 64 MB of text",
		},
		{
			parts: map[string]string{"xl/styles.xml": styles},
			want:  "over 200,000 styles",
		},
		{rows: strings.Repeat(`<row><c r="XFD1"><v>1</v></c></row>`, 400), want: "over 6 million cells"},
		{rows: "<row>" + strings.Repeat("<c/>", 17_000) + "</row>", want: "row 2 has over 16,384 cells"},
		{rows: strings.Repeat("<a>", 200), want: "nested over 100 levels"},
		{
			rows:  strings.Repeat("<row><c><v>1</v></c></row>", 3000),
			after: "<mergeCells>" + strings.Repeat(`<mergeCell ref="A2:A1048576"/>`, 30_000) + "</mergeCells>",
			want:  "too large",
		},
	} {
		checkRefused(t, rawBook(t, tt.rows, tt.after, tt.parts), Options{}, tt.want)
	}
}

func TestFarOffCellsAndRangesAreRead(t *testing.T) {
	rows := `<row r="2"><c r="A2"><v>7</v></c><c r="XFD2" s="3"/></row>` +
		`<row r="1048576"><c r="A1048576"><v>8</v></c><c r="XFD1048576"><v>1</v></c></row>`
	path := rawBook(t, rows, `<mergeCells><mergeCell ref="C3:XFC1048576"/></mergeCells>`, nil)
	checkRead(t, path, Options{}, "2 7||", "1048576 8||", "column XFD (no header)")
}

func TestHugeTextFiles(t *testing.T) {
	t.Parallel()
	checkRefused(t, tempFile(t, "name\n\nA"+strings.Repeat(",", 2<<20)), Options{}, "row 3 is over 1 MB long")
	checkRefused(t, tempFile(t, "name,x\nA"+strings.Repeat(",", 20_000)), Options{}, "row 2 has over 16,384 cells")

	wideRow := strings.Repeat(",", 9999) + "x\n"
	checkRefused(t, tempFile(t, "name,x\n"+strings.Repeat(wideRow, 601)), Options{}, "over 6 million cells")

	// Empty rows and the empty cells at the end of a row do not count.
	checkRead(t, tempFile(t, "name"+strings.Repeat("\n", 2_000_000)+"A\n"), Options{}, "2000001 A||")
	padding := strings.Repeat(",", 16_000) + "\n"
	checkRead(t, tempFile(t, "name"+strings.Repeat(padding, 400)+"A"+padding), Options{}, "401 A||")
}

func TestCellsAsOtherProgramsWriteThem(t *testing.T) {
	uncalculated := map[string]string{
		"xl/workbook.xml": `<workbook><sheets><sheet name="S" r:id="a"/></sheets>` +
			`<calcPr fullCalcOnLoad="1"/></workbook>`,
	}
	for _, tt := range []struct {
		cell  string
		parts map[string]string
		want  string
	}{
		{cell: `<c><f>Z9</f><v/></c>`, want: Unsaved},
		{cell: `<c t="str"><f>Z9</f></c>`, want: Unsaved},
		{cell: `<c><f>Z9</f><v>0</v></c>`, parts: uncalculated, want: Unsaved},
		{cell: `<c><f>Z9</f><v>0</v></c>`, want: "0"},
		{cell: `<c><f>Z9</f><v>2</v></c>`, parts: uncalculated, want: "2"},
		{cell: `<c t="str"><f>""</f><v></v></c>`, want: ""},
		{cell: `<x:c><x:v>4.0999999999999996</x:v></x:c>`, want: "4.1"},
		{cell: `<c t="inlineStr"><is><r><t>a_x000A_</t></r><r><t>b</t></r><rPh><t>c</t></rPh></is></c>`, want: "a\nb"},
	} {
		path := rawBook(t, "<row><c><v>7</v></c>"+tt.cell+"</row>", "", tt.parts)
		checkRead(t, path, Options{}, "2 7|"+tt.want+"|")
	}
}
