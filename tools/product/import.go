package product

import (
	"cmp"
	"fmt"
	"slices"

	"prodsec/tools"
	"prodsec/tools/product/roster"
)

// importFile is the arguments of import_products, and the rows that readSheet finds in the file.
type importFile struct {
	tools.ImportRequest
	file roster.File
}

var importProducts = tools.Define(tools.Tool[importFile, tools.ImportReport]{
	Name:        "import_products",
	Description: "Create and update products from a spreadsheet: every row, or none.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Prepare:     readSheet,
	Run:         importRows,
	Card:        tools.ImportCard,
})

func readSheet(s tools.Settings, in *importFile) error {
	file, err := roster.Read(in.Path, roster.Options{
		Encoding:  in.Encoding,
		Sheet:     in.Sheet,
		Map:       in.Map,
		Questions: s.Policy.Questions,
	})
	if err != nil {
		return tools.BadArgument("path", "Nothing was imported: %v", err)
	}
	in.file = file
	return nil
}

func importRows(c *tools.Context, in importFile) (tools.ImportReport, error) {
	report := tools.ImportReport{
		DryRun:        in.DryRun,
		Changes:       []string{},
		UnusedColumns: tools.FirstLines(in.file.Unused),
		Unclear:       listProblems(in.file.Unclear, in.file.MoreUnclear),
		Skipped:       listProblems(in.file.Skipped, 0),
	}
	defer func() { c.Note(report.String()) }() // a refused import is audited with its counts too

	im, err := newImporter(c, &report)
	if err != nil {
		return tools.ImportReport{}, err
	}
	run := func() error { return im.run(in.file) }
	if in.DryRun {
		err = c.DryRun(run)
	} else {
		err = run()
	}
	if err != nil {
		return tools.ImportReport{}, err
	}
	return report, nil
}

// listProblems lists the first problems by row. omitted counts those that the caller has left out already.
func listProblems(problems []roster.Problem, omitted int) []string {
	slices.SortStableFunc(problems, func(a, b roster.Problem) int { return cmp.Compare(a.Line, b.Line) })
	lines := tools.ShortList{More: omitted}
	for _, p := range problems {
		lines.Add(aboutRow(p.Line, p.Cause))
	}
	return lines.Lines()
}

func aboutRow(line int, text string) string { return fmt.Sprintf("row %d: %s", line, text) }
