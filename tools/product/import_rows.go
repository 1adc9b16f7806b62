package product

import (
	"errors"
	"reflect"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/product/roster"
)

// An importer applies a spreadsheet's rows to the products.
type importer struct {
	call   *tools.Context
	report *tools.ImportReport
	// keptNames becomes the report's Kept.
	keptNames tools.ShortList
	// retired becomes the report's Retired.
	retired tools.ShortList
	// skipsBadRows is set if the other rows are kept when one is refused.
	skipsBadRows bool

	names  *store.Names
	former formerNames
	// applied has the row of each product so far, by its id.
	applied map[string]*roster.Row
	// inFile has the [rules.NameKey] of every id and name in the file.
	inFile map[string]bool
}

func newImporter(c *tools.Context, report *tools.ImportReport) (*importer, error) {
	names, err := c.Names()
	if err != nil {
		return nil, err
	}
	former, err := loadFormerNames(c)
	if err != nil {
		return nil, err
	}
	return &importer{call: c, report: report, names: names, former: former}, nil
}

// run tries every row, and returns the problems in the order of the rows.
func (im *importer) run(file roster.File) ([]roster.Problem, error) {
	im.prepare(file.Rows)

	problems := slices.Clone(file.Problems)
	for i := range file.Rows {
		row := &file.Rows[i]
		err := im.importRow(row)
		if refusal, ok := errors.AsType[*tools.Refusal](err); ok {
			problems = append(problems, roster.Problem{Line: row.Line, Cause: refusal.Message})
		} else if err != nil {
			return nil, err
		}
	}
	im.report.Kept = im.keptNames.Lines()
	im.report.Retired = im.retired.Lines()
	sortByLine(problems)
	return problems, nil
}

// prepare shortens the cells that are too long, and notes the ids and names that the rows use.
func (im *importer) prepare(rows []roster.Row) {
	im.applied = make(map[string]*roster.Row, len(rows))
	im.inFile = map[string]bool{}
	var tooLong tools.ShortList
	for i := range rows {
		row := &rows[i]
		for _, note := range limitCells(row) {
			tooLong.Add(aboutRow(row.Line, note))
		}
		im.inFile[rules.NameKey(row.ID)] = true
		im.inFile[rules.NameKey(row.Name)] = true
	}
	im.report.TooLong = tooLong.Lines()
}

func (im *importer) importRow(row *roster.Row) error {
	e, err := im.find(row)
	if err != nil {
		return err
	}
	if e.Product.IsRetired() {
		im.retired.Add(aboutRow(row.Line, retiredNote(e.Product)))
		return nil
	}
	im.keepName(e.Product, row)
	if first, isRepeated := im.applied[e.Product.ID]; isRepeated {
		if sameValues(*first, *row) {
			return nil
		}
		const message = "%s is also on row %d, with other values. Keep one of the two."
		return tools.Refuse(tools.Conflict, message, e.Product.Name, first.Line)
	}
	// A new product is checked whole before it is stored, but an update may be refused halfway.
	if !e.isNew() && im.skipsBadRows {
		return im.call.UndoOnError(func() error { return im.update(e, row) })
	}
	if !e.isNew() {
		return im.update(e, row)
	}

	if err := im.apply(e, row); err != nil {
		return err
	}
	im.report.Created++
	return nil
}

func retiredNote(p rules.Product) string {
	if p.MergedInto != "" {
		return p.Name + " (" + p.ID + ") has been merged into " + p.MergedInto + ". Remove the row."
	}
	return p.Name + " (" + p.ID + ") is retired. Remove the row, or restore the product first."
}

// sameValues reports whether two rows differ only in their line.
func sameValues(a, b roster.Row) bool {
	a.Line = b.Line
	return reflect.DeepEqual(a, b)
}

// update applies a row to a product that is registered already.
func (im *importer) update(e *productEdit, row *roster.Row) error {
	if err := im.checkTakeover(e.Product, row.Name); err != nil {
		return err
	}
	if err := checkRollback(e, row.Version); err != nil {
		return err
	}
	if err := im.apply(e, row); err != nil {
		return err
	}
	if len(e.Events()) == 0 {
		im.report.Unchanged++
		return nil
	}

	im.report.Updated++
	if im.report.Updated <= tools.MaxListed {
		changes := strings.Join(tools.Summaries(tools.Done, e.Events()), "; ")
		im.report.Changes = append(im.report.Changes, e.Product.Name+": "+changes)
	}
	_, err := e.MarkReady(im.call.Policy.Evaluate(e.Facts, im.call.Now))
	return err
}

// checkRollback keeps an old copy of the spreadsheet from undoing a release.
func checkRollback(e *productEdit, version string) error {
	if version == "" || rules.SameVersion(version, e.Version.Name) {
		return nil
	}
	_, err := e.Context.Version(e.Product.ID, version)
	if errors.Is(err, store.ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	const message = "%s has moved on from version %s to %s. Update the cell, or empty it."
	return tools.Refuse(tools.Conflict, message, e.Product.Name, version, e.Version.Name)
}

// apply stores the row's values, and remembers them for the rows after it.
func (im *importer) apply(e *productEdit, row *roster.Row) error {
	for i, given := range row.Labels {
		label, err := rules.NewLabel(given.Name, given.Value)
		if err != nil {
			return tools.Refuse(tools.Invalid, "%v.", err)
		}
		row.Labels[i] = label
	}
	oldName := e.Product.Name
	e.names = im.names
	if err := e.apply(updateOf(row)); err != nil {
		return err
	}
	if e.Product.Name != oldName {
		im.names.Put(store.Listing{ID: e.Product.ID, Name: e.Product.Name}, oldName)
	}
	im.applied[e.Product.ID] = row
	return nil
}

func updateOf(row *roster.Row) update {
	return update{
		Details: Details{
			Name:          row.Name,
			Type:          row.Type,
			Environment:   row.Environment,
			Channel:       row.Channel,
			RepositoryURL: row.RepositoryURL,
			TestURL:       row.TestURL,
		},
		version:  row.Version,
		owners:   row.Owners,
		answers:  row.Answers,
		labels:   row.Labels,
		imported: true,
	}
}
