package product

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/product/roster"
)

// ImportRequest is the arguments of import_products.
type ImportRequest struct {
	tools.ImportRequest
	SkipBadRows bool   `json:"skip_bad_rows,omitempty" jsonschema:"Take the good rows, and write the others to a new file"`
	BadRowsTo   string `json:"bad_rows_to,omitempty" max:"4096" jsonschema:"That file; by default it is beside the spreadsheet"`
}

// importFile is an [ImportRequest], and the rows that readSheet finds in the file.
type importFile struct {
	ImportRequest
	file roster.File
}

var importProducts = tools.Define(tools.Tool[importFile, tools.ImportReport]{
	Name:        "import_products",
	Description: "Create and update products from a spreadsheet: every row or none, unless told to skip bad rows.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Prepare:     readSheet,
	Run:         importRows,
	Card:        tools.ImportCard,
})

func readSheet(s tools.Settings, in *importFile) error {
	if in.BadRowsTo != "" && !in.SkipBadRows {
		return tools.BadArgument("bad_rows_to", "--bad-rows-to needs --skip-bad-rows.")
	}
	file, err := roster.Read(in.Path, roster.Options{
		Encoding:  in.Encoding,
		Sheet:     in.Sheet,
		Map:       in.Map,
		Questions: s.Policy.Questions,
		KeepCells: in.SkipBadRows,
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
		CouldBeLabels: tools.FirstLines(tools.Convert(in.file.Candidates, describeCandidate)),
		Unclear:       listProblems(in.file.Unclear, in.file.MoreUnclear),
		Skipped:       listProblems(in.file.Skipped, 0),
	}
	defer func() { c.Note(report.String()) }() // a refused import is audited with its counts too

	im, err := newImporter(c, &report)
	if err != nil {
		return tools.ImportReport{}, err
	}
	run := func() error { return im.importFile(in) }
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

// importFile applies the rows, and deals with the bad ones.
func (im *importer) importFile(in importFile) error {
	im.skipsBadRows = in.SkipBadRows
	problems, err := im.run(in.file)
	if err != nil {
		return err
	}
	if len(problems) == 0 {
		return nil
	}
	if !in.SkipBadRows {
		refusal := tools.Refuse(
			tools.Invalid,
			"Nothing was imported, because of these rows (--skip-bad-rows takes the rest):",
		)
		return refusal.With(listProblems(problems, 0)...)
	}

	im.report.Bad = len(problems)
	im.report.BadRows = listProblems(problems, 0)
	if in.DryRun {
		return nil
	}
	im.report.BadRowsFile, err = writeBadRows(in, problems)
	return err
}

// describeCandidate gives the flag that makes a column a label, and its first values.
func describeCandidate(column roster.Candidate) string {
	const shown = 3
	mapping := column.Header + "=label:" + column.Header
	quoted := "'" + strings.ReplaceAll(mapping, "'", `'\''`) + "'" // for a shell
	first := column.Values[:min(len(column.Values), shown)]
	return "--map " + quoted + " (" + card.AndMore(first, len(column.Values)) + ")"
}

func sortByLine(problems []roster.Problem) {
	slices.SortStableFunc(problems, func(a, b roster.Problem) int { return cmp.Compare(a.Line, b.Line) })
}

// listProblems lists the first problems by row. omitted counts those that the caller has left out already.
func listProblems(problems []roster.Problem, omitted int) []string {
	sortByLine(problems)
	lines := tools.ShortList{More: omitted}
	for _, p := range problems {
		lines.Add(aboutRow(p.Line, p.Cause))
	}
	return lines.Lines()
}

func aboutRow(line int, text string) string { return fmt.Sprintf("row %d: %s", line, text) }
