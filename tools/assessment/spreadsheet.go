package assessment

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/assessment/roster"
)

type importFile struct {
	roster.File
	dryRun bool
}

var importProducts = tools.NewPrepared(tools.Spec{
	Name:        ImportProducts,
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Description: "Create and update products from a spreadsheet: every row, or none.",
}, func(s tools.Settings, in tools.ImportRequest) (importFile, error) {
	file, err := roster.Read(in.Path, roster.Options{Encoding: in.Encoding, Sheet: in.Sheet, Map: in.Map, Questions: s.Policy.Questions})
	if err != nil {
		return importFile{}, tools.BadArgument("path", "Nothing was imported: %v", err)
	}
	return importFile{file, in.DryRun}, nil
}, func(c *tools.Call, file importFile) (tools.ImportReport, error) {
	im := importer{call: c, problems: file.Problems, report: tools.ImportReport{
		DryRun: file.dryRun, Changes: []string{}, UnusedColumns: tools.OrEmpty(file.Unused),
		Unclear: listProblems(file.Unclear), Skipped: listProblems(file.Skipped),
	}}
	run := func() error { return im.run(file.Rows) }
	var err error
	if file.dryRun {
		err = c.Rehearse(run)
	} else {
		err = run()
	}
	c.Note(im.report.String())
	return im.report, err
})

type importer struct {
	call     *tools.Call
	report   tools.ImportReport
	problems []roster.Problem
	taken    map[string]roster.Row // by product id
	inFile   map[string]bool       // folded ids and names, which a new id must avoid
}

func (im *importer) run(rows []roster.Row) error {
	im.taken, im.inFile = make(map[string]roster.Row, len(rows)), map[string]bool{}
	for _, row := range rows {
		im.inFile[rules.Fold(row.ID)], im.inFile[rules.Fold(row.Name)] = true, true
	}
	for _, row := range rows {
		err := im.take(row)
		if refusal, refused := errors.AsType[*tools.Refusal](err); refused {
			im.problems = append(im.problems, roster.Problem{Line: row.Line, Cause: refusal.Message})
		} else if err != nil {
			return err
		}
	}
	if len(im.problems) > 0 {
		return tools.Refuse(tools.Invalid, "Nothing was imported, because of these rows:").With(listProblems(im.problems)...)
	}
	return nil
}

func listProblems(problems []roster.Problem) []string {
	slices.SortStableFunc(problems, func(a, b roster.Problem) int { return cmp.Compare(a.Line, b.Line) })
	return tools.FirstLines(tools.Convert(problems, func(p roster.Problem) string { return fmt.Sprintf("row %d: %s", p.Line, p.Cause) }))
}

func (im *importer) take(row roster.Row) error {
	e, err := im.find(row)
	if err != nil {
		return err
	}
	if first, repeated := im.taken[e.Product.ID]; repeated {
		line := first.Line
		if first.Line = row.Line; reflect.DeepEqual(first, row) {
			return nil
		}
		return tools.Refuse(tools.Conflict, "%s is also on row %d, with other values. Keep one of the two.", e.Product.Name, line)
	}
	isNew := e.Product.Revision == 0
	if !isNew {
		if err := cmp.Or(im.refuseTakeover(e, row.Name), im.refuseRollback(e, row.Version)); err != nil {
			return err
		}
	}
	if err := e.revise(revisionOf(row)); err != nil {
		return err
	}
	im.taken[e.Product.ID] = row
	switch {
	case isNew:
		im.report.Created++
	case len(e.done) == 0:
		im.report.Unchanged++
	default:
		if im.report.Updated++; im.report.Updated <= tools.MaxListed {
			im.report.Changes = append(im.report.Changes, e.Product.Name+": "+strings.Join(e.done, "; "))
		}
		_, err = e.noteReady(im.call.Policy.Evaluate(e.Facts, im.call.Now))
	}
	return err
}

var productID = regexp.MustCompile(`^[\pL\pN][\pL\pN _./:#-]{0,59}$`)

// find returns the product with the row's id or, if it gives none, its name; or starts a new one.
func (im *importer) find(row roster.Row) (*edit, error) {
	c := im.call
	var f rules.Facts
	id, err := c.ProductID(cmp.Or(row.ID, row.Name)) // far cheaper than loading, for a row that is new
	if err == nil {
		f, err = c.Product(id)
	}
	switch {
	case err == nil && row.ID != "" && rules.Fold(f.Product.ID) != rules.Fold(row.ID):
		return nil, tools.Refuse(tools.Conflict, "The id “%s” is the name of %s.", row.ID, f.Product.ID)
	case err == nil && row.ID == "" && rules.Fold(f.Product.Name) != rules.Fold(row.Name):
		return nil, tools.Refuse(tools.Conflict, "The name “%s” is the id of %s.", row.Name, f.Product.Name)
	case !errors.Is(err, store.ErrNotFound):
		return &edit{call: c, Facts: f}, err
	case row.ID == "":
		id, err := c.NewProductID(func(id string) bool { return im.inFile[rules.Fold(id)] })
		return register(c, id), err
	case !productID.MatchString(row.ID) || tools.AssessmentID.MatchString(row.ID):
		return nil, tools.Refuse(tools.Invalid, "%.80q cannot be an id. Use up to 60 letters, digits and _ . / : # -, and not the form ASM-1.", row.ID)
	}
	return register(c, row.ID), nil
}

// refuseTakeover tells a renamed product from another one that has been given its
// id, as happens when a row is inserted into a numbered sheet. The other would
// inherit its evidence, and so its verdict.
func (im *importer) refuseTakeover(e *edit, name string) error {
	if name == "" || rules.Fold(name) == rules.Fold(e.Product.Name) {
		return nil
	}
	past, err := im.call.AssessmentsOf(e.Product.ID)
	if err != nil {
		return err
	}
	if im.inFile[rules.Fold(e.Product.Name)] || len(past) > 0 && overlap(wordsIn(name), e.Product.Name) == 0 {
		return tools.Refuse(tools.Conflict, "%s is the id of %s, not of %s. Correct the id or, if it has been renamed, rename it with save_product first.",
			e.Product.ID, e.Product.Name, name)
	}
	return nil
}

// refuseRollback keeps an old copy of the spreadsheet from undoing a release.
func (im *importer) refuseRollback(e *edit, version string) error {
	if version == "" || sameVersion(version, e.Version.Name) {
		return nil
	}
	_, err := im.call.Version(e.Product.ID, version)
	if err == nil {
		return tools.Refuse(tools.Conflict, "%s has moved on from version %s to %s. Update the cell, or empty it.", e.Product.Name, version, e.Version.Name)
	}
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	return err
}

func revisionOf(row roster.Row) revision {
	return revision{
		Details:  Details{Name: row.Name, Type: row.Type, Environment: row.Environment, Channel: row.Channel, RepositoryURL: row.RepositoryURL, TestURL: row.TestURL},
		imported: true, version: row.Version, owners: row.Owners, answers: row.Answers,
	}
}

// An Export is every product, as a file that import_products reads back unchanged.
type Export struct {
	CSV string `json:"csv"`
}

var exportProducts = tools.New(tools.Spec{
	Name:        ExportProducts,
	Class:       tools.Local,
	Needs:       tools.Reviewer,
	Description: "Every product with its answers, as CSV.",
}, func(c *tools.Call, _ struct{}) (Export, error) {
	all, _, err := c.Products("", store.Page{})
	if err != nil {
		return Export{}, err
	}
	var out strings.Builder
	err = roster.Write(&out, c.Policy.Fields(), tools.Convert(all, func(f rules.Facts) roster.Row {
		p := f.Product
		return roster.Row{
			ID: p.ID, Name: p.Name, Version: p.Version, Type: p.Type, Environment: p.Environment, Channel: p.Channel,
			RepositoryURL: p.RepositoryURL, TestURL: p.TestURL, Owners: p.Owners, Answers: f.Version.Answers,
		}
	}))
	return Export{CSV: out.String()}, err
})
