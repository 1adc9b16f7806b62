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

// An importer works out what a spreadsheet's rows do to the products. It stores nothing.
type importer struct {
	call *tools.Context
	importPlan
	// keptNames becomes the report's Kept.
	keptNames tools.ShortList
	// retired becomes the report's Retired.
	retired tools.ShortList

	names  *store.Names
	former formerNames
	// stored has the products of the rows at hand, and applied those of the rows so far, by their ids.
	stored  map[string]storedProduct
	applied map[string]appliedRow
	// inFile has the [rules.NameKey] of every id and name in the file.
	inFile map[string]bool
}

// An appliedRow is a row that has been taken.
type appliedRow struct {
	*roster.Row
	// givenName is the row's name as [importer.nameFor] took it, and productName is the product's after the row.
	givenName, productName string
}

// isRepeatedBy reports whether another row, whose name is taken as givenName, has the same values.
func (a appliedRow) isRepeatedBy(other roster.Row, givenName string) bool {
	other.Line = a.Line
	other.Name = a.Name
	return givenName == a.givenName && reflect.DeepEqual(*a.Row, other)
}

func newImporter(c *tools.Context, report tools.ImportReport) (*importer, error) {
	changes, err := newPackedChanges()
	if err != nil {
		return nil, err
	}
	im := &importer{call: c, importPlan: importPlan{report: report, changes: changes}}
	err = c.Together(
		store.Into(&im.names, c.Names),
		store.Into(&im.former, func() (formerNames, error) { return loadFormerNames(c) }),
		store.Into(&im.ids, c.ProductIDs))
	if err != nil {
		return nil, err
	}
	return im, nil
}

// run tries every row, and leaves the problems in the order of the rows. It does not change the file.
func (im *importer) run(file roster.File) error {
	im.applied = make(map[string]appliedRow, len(file.Rows))
	im.inFile = make(map[string]bool, len(file.Rows))
	for i := range file.Rows {
		im.inFile[rules.NameKey(file.Rows[i].ID)] = true
		im.inFile[rules.NameKey(file.Rows[i].Name)] = true
	}

	im.problems = slices.Clone(file.Problems)
	for rows := range slices.Chunk(file.Rows, rowsPerLoad) {
		if err := im.importRows(rows); err != nil {
			return err
		}
	}
	im.report.Kept = im.keptNames.Lines()
	im.report.Retired = im.retired.Lines()
	sortByLine(im.problems)
	return nil
}

func (im *importer) importRows(rows []roster.Row) error {
	if err := im.loadAhead(rows); err != nil {
		return err
	}
	for i := range rows {
		row := &rows[i]
		err := im.importRow(row)
		if refusal, ok := errors.AsType[*tools.Refusal](err); ok {
			im.problems = append(im.problems, roster.Problem{Line: row.Line, Cause: refusal.Message})
		} else if err != nil {
			return err
		}
	}
	return nil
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
	name := im.nameFor(e.Product, row)
	if first, isRepeated := im.applied[e.Product.ID]; isRepeated {
		if first.isRepeatedBy(*row, name) {
			return nil
		}
		const message = "%s is also on row %d, with other values. Keep one of the two."
		return tools.Refuse(tools.Conflict, message, e.Product.Name, first.Line)
	}
	if !e.isNew() {
		return im.update(e, row, name)
	}

	if err := im.apply(e, row, name); err != nil {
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

// update applies a row to a product that is registered already.
func (im *importer) update(e *productEdit, row *roster.Row, name string) error {
	if err := im.checkTakeover(e, name); err != nil {
		return err
	}
	if err := checkRollback(e, row.Version); err != nil {
		return err
	}
	if err := im.apply(e, row, name); err != nil {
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
	if e.Assessment != nil && e.IsFirstReady(im.call.Policy.Evaluate(e.Facts, im.call.Now)) {
		im.ready = append(im.ready, e.Assessment)
	}
	return nil
}

// checkRollback keeps an old copy of the spreadsheet from undoing a release.
func checkRollback(e *productEdit, version string) error {
	version = strings.TrimSpace(version)
	if version == "" || rules.SameVersion(version, e.Version.Name) {
		return nil
	}
	earlier, err := e.past.version(version)
	if err != nil || earlier == nil {
		return err
	}
	const message = "%s has moved on from version %s to %s. Update the cell, or empty it."
	return tools.Refuse(tools.Conflict, message, e.Product.Name, version, e.Version.Name)
}

// apply adds the row's values to the plan, with name in place of its own, and remembers it for the rows after it.
func (im *importer) apply(e *productEdit, row *roster.Row, name string) error {
	u, err := updateOf(row, name)
	if err != nil {
		return err
	}
	oldName := e.Product.Name
	e.names = im.names
	change, err := e.plan(u)
	if err != nil {
		return err
	}
	if change != nil && !im.report.DryRun {
		if err := im.changes.add(change); err != nil {
			return err
		}
	}
	if e.Product.Name != oldName {
		im.names.Put(store.Listing{ID: e.Product.ID, Name: e.Product.Name}, oldName)
	}
	im.applied[e.Product.ID] = appliedRow{Row: row, givenName: name, productName: e.Product.Name}
	return nil
}

func updateOf(row *roster.Row, name string) (update, error) {
	var labels []rules.Label
	for _, given := range row.Labels {
		label, err := rules.NewLabel(given.Name, given.Value)
		if err != nil {
			return update{}, tools.Refuse(tools.Invalid, "%v.", err)
		}
		labels = append(labels, label)
	}
	return update{
		Details: Details{
			Name:          name,
			Type:          row.Type,
			Environment:   row.Environment,
			Channel:       row.Channel,
			RepositoryURL: row.RepositoryURL,
			TestURL:       row.TestURL,
		},
		version:  row.Version,
		owners:   row.Owners,
		answers:  row.Answers,
		labels:   labels,
		imported: true,
	}, nil
}
