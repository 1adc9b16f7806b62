package product

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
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

// importFile is an [ImportRequest], the rows that readSheet finds in the file, and what planImport makes of them.
type importFile struct {
	ImportRequest
	file    roster.File
	tooLong []string
	plan    importPlan
}

// An importPlan is all that an import stores and says.
type importPlan struct {
	report   tools.ImportReport
	problems []roster.Problem
	changes  *packedChanges
	ids      *store.ProductIDs
	// ready has the assessments that become READY for the first time.
	ready []*rules.Assessment
}

var importProducts = tools.Define(tools.Tool[importFile, tools.ImportReport]{
	Name:        "import_products",
	Description: "Create and update products from a spreadsheet: every row or none, unless told to skip bad rows.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Prepare:     readSheet,
	Plan:        planImport,
	Run:         saveImport,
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

	var tooLong tools.ShortList
	for i := range file.Rows {
		for _, note := range limitCells(&file.Rows[i]) {
			tooLong.Add(aboutRow(file.Rows[i].Line, note))
		}
	}
	in.file = file
	in.tooLong = tooLong.Lines()
	return nil
}

// planImport checks every row against the products, and refuses if there are bad ones that may not be skipped.
func planImport(c *tools.Context, in *importFile) error {
	in.plan = importPlan{} // an earlier plan would double the memory
	im, err := newImporter(c, tools.ImportReport{
		DryRun:        in.DryRun,
		Changes:       []string{},
		UnusedColumns: tools.FirstLines(in.file.Unused),
		CouldBeLabels: tools.FirstLines(tools.Convert(in.file.Candidates, describeCandidate)),
		Unclear:       listProblems(in.file.Unclear, in.file.MoreUnclear),
		Skipped:       listProblems(in.file.Skipped, 0),
		TooLong:       in.tooLong,
	})
	if err != nil {
		return err
	}
	if err := im.run(in.file); err != nil {
		return err
	}

	if len(im.problems) > 0 {
		badRows := listProblems(im.problems, 0)
		if !in.SkipBadRows {
			const message = "Nothing was imported, because of these rows (--skip-bad-rows takes the rest):"
			return tools.Refuse(tools.Invalid, message).With(badRows...)
		}
		im.report.Bad = len(im.problems)
		im.report.BadRows = badRows
	}
	in.plan = im.importPlan
	return nil
}

// saveImport stores the plan, and writes the bad rows out. It is all that an import does under the write lock.
func saveImport(c *tools.Context, in importFile) (tools.ImportReport, error) {
	report := in.plan.report
	c.Note(report.String())
	if in.DryRun {
		return report, nil
	}

	if err := in.plan.save(c); err != nil {
		return tools.ImportReport{}, err
	}
	if report.Bad == 0 {
		return report, nil
	}
	path, err := writeBadRows(in, in.plan.problems)
	if err != nil {
		return tools.ImportReport{}, err
	}
	report.BadRowsFile = path
	return report, nil
}

func (p importPlan) save(c *tools.Context) error {
	if err := c.UseProductIDs(p.ids); err != nil {
		return err
	}
	if err := p.changes.eachBatch(c.RecordChanges); err != nil {
		return err
	}
	for _, a := range p.ready {
		a.ReadyAt = c.Now
		if err := c.UpdateAssessment(a); err != nil {
			return err
		}
	}
	return nil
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
