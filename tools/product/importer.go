package product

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
	"prodsec/tools/mention"
	"prodsec/tools/product/roster"
)

// An importer applies a spreadsheet's rows to the products.
type importer struct {
	call     *tools.Context
	report   tools.ImportReport
	problems []roster.Problem
	kept     tools.ShortList
	names    *store.Names
	former   formerNames
	taken    map[string]*roster.Row // by product id
	inFile   map[string]bool        // the rows' ids and names by [rules.NameKey], which a new id must avoid
}

func (im *importer) run(rows []roster.Row) (err error) {
	im.names, err = im.call.Names()
	if err != nil {
		return err
	}
	im.former, err = loadFormerNames(im.call)
	if err != nil {
		return err
	}
	im.taken, im.inFile = make(map[string]*roster.Row, len(rows)), map[string]bool{}
	var tooLong tools.ShortList
	for i := range rows {
		row := &rows[i]
		for _, note := range fitRow(row) {
			tooLong.Add(fmt.Sprintf("row %d: %s", row.Line, note))
		}
		im.inFile[rules.NameKey(row.ID)], im.inFile[rules.NameKey(row.Name)] = true, true
	}
	for i := range rows {
		err := im.take(&rows[i])
		if refusal, refused := errors.AsType[*tools.Refusal](err); refused {
			im.problems = append(im.problems, roster.Problem{Line: rows[i].Line, Cause: refusal.Message})
		} else if err != nil {
			return err
		}
	}
	im.report.Kept, im.report.TooLong = im.kept.Lines(), tooLong.Lines()
	if len(im.problems) > 0 {
		return tools.Refuse(tools.Invalid, "Nothing was imported, because of these rows:").With(listProblems(im.problems, 0)...)
	}
	return nil
}

// listProblems words the first of the problems, of which there are so many more.
func listProblems(problems []roster.Problem, more int) []string {
	slices.SortStableFunc(problems, func(a, b roster.Problem) int { return cmp.Compare(a.Line, b.Line) })
	list := tools.ShortList{More: more}
	for _, p := range problems {
		list.Add(fmt.Sprintf("row %d: %s", p.Line, p.Cause))
	}
	return list.Lines()
}

func (im *importer) take(row *roster.Row) error {
	e, err := im.find(row)
	if err != nil {
		return err
	}
	im.keepName(e.Product, row)
	if first, repeated := im.taken[e.Product.ID]; repeated {
		if sameValues(*first, *row) {
			return nil
		}
		return tools.Refuse(tools.Conflict, "%s is also on row %d, with other values. Keep one of the two.", e.Product.Name, first.Line)
	}
	isNew := e.Product.Revision == 0
	if !isNew {
		if err := cmp.Or(im.refuseTakeover(e, row.Name), im.refuseRollback(e, row.Version)); err != nil {
			return err
		}
	}
	oldName := e.Product.Name
	e.names = im.names
	if err := e.revise(revisionOf(*row)); err != nil {
		return err
	}
	if e.Product.Name != oldName {
		im.names.Put(store.Listing{ID: e.Product.ID, Name: e.Product.Name}, oldName)
	}
	im.taken[e.Product.ID] = row
	switch {
	case isNew:
		im.report.Created++
	case len(e.Events()) == 0:
		im.report.Unchanged++
	default:
		if im.report.Updated++; im.report.Updated <= tools.MaxListed {
			im.report.Changes = append(im.report.Changes, e.Product.Name+": "+strings.Join(tools.Summaries(tools.Done, e.Events()), "; "))
		}
		_, err = e.MarkReady(im.call.Policy.Evaluate(e.Facts, im.call.Now))
	}
	return err
}

// keepName gives a row its product's name, if the row's own is an older one, or only served to find it.
func (im *importer) keepName(p rules.Product, row *roster.Row) {
	switch {
	case p.Name == "" || row.Name == "" || row.Name == p.Name:
		return
	case im.former.has(p, row.Name):
		im.kept.Add(fmt.Sprintf("row %d: %s has been renamed from %s to %s, and keeps the newer name. Update the cell, or rename it with save_product.", row.Line, p.ID, row.Name, p.Name))
	case row.ID == "":
		im.kept.Add(fmt.Sprintf("row %d: %s is taken as %s (%s).", row.Line, row.Name, p.Name, p.ID))
	default:
		return
	}
	row.Name = p.Name
}

// sameValues reports whether two rows of one product say the same of it.
func sameValues(a, b roster.Row) bool {
	a.Line = b.Line
	return reflect.DeepEqual(a, b)
}

var productID = regexp.MustCompile(`^[\pL\pN][\pL\pN _./:#-]*$`)

// find returns the product with the row's id or, if it gives none, its name; or starts a new one.
func (im *importer) find(row *roster.Row) (*productEdit, error) {
	if row.ID == "" {
		return im.findByName(row.Name)
	}
	id := im.names.ProductID(row.ID)
	switch {
	case id != "" && rules.Fold(id) != rules.Fold(row.ID):
		return nil, tools.Refuse(tools.Conflict, "The id “%s” is the name of %s.", row.ID, id)
	case id != "":
		return im.load(id)
	case !productID.MatchString(row.ID) || tools.AssessmentID.MatchString(row.ID):
		return nil, tools.Refuse(tools.Invalid, "%.80q cannot be an id. Use letters, digits and _ . / : # -, and not the form ASM-1.", row.ID)
	}
	return register(im.call, row.ID), nil
}

// findByName prefers the very name to another spelling of it, and that to a former name.
func (im *importer) findByName(name string) (*productEdit, error) {
	var ids []string
	for _, l := range im.names.Like(name) {
		if rules.Fold(l.Name) == rules.Fold(name) {
			return im.load(l.ID)
		}
		ids = append(ids, l.ID)
	}
	if len(ids) == 0 {
		ids = im.former.holders(name)
	}
	switch len(ids) {
	case 0:
		id, err := im.call.NewProductID(func(id string) bool { return im.inFile[rules.NameKey(id)] })
		return register(im.call, id), err
	case 1:
		return im.load(ids[0])
	}
	return nil, tools.Refuse(tools.Conflict, "“%.200s” could be %s. Give the row an id.", name, strings.Join(ids, " or "))
}

func (im *importer) load(id string) (*productEdit, error) {
	f, err := im.call.Product(id)
	return newEdit(im.call, f), err
}

// refuseTakeover tells a renamed product from another one that has been given its
// id, as happens when a row is inserted into a numbered sheet. The other would
// inherit its evidence, and so its verdict.
func (im *importer) refuseTakeover(e *productEdit, name string) error {
	if name == "" || rules.NameKey(name) == rules.NameKey(e.Product.Name) {
		return nil
	}
	past, err := im.call.AssessmentsOf(e.Product.ID)
	if err != nil {
		return err
	}
	if im.inFile[rules.NameKey(e.Product.Name)] || len(past) > 0 && mention.Overlap(mention.WordsIn(name), e.Product.Name) == 0 {
		return tools.Refuse(tools.Conflict, "%s is the id of %s, not of %s. Correct the id or, if it has been renamed, rename it with save_product first.",
			e.Product.ID, e.Product.Name, name)
	}
	return nil
}

// refuseRollback keeps an old copy of the spreadsheet from undoing a release.
func (im *importer) refuseRollback(e *productEdit, version string) error {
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
