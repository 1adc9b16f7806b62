package catalog

import (
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/tools/sheet"
)

// The CSF Reference Tool's spreadsheet has a category or a subcategory in each row, with its id and text in one cell.
var (
	csfFields      = []sheet.Field{{Name: "function"}, {Name: "category"}, {Name: "subcategory", Key: true}}
	csfCategory    = lazyregexp.New(`^(.+?) \(([A-Z]{2}\.[A-Z]{2})\): (.+)$`)
	csfSubcategory = lazyregexp.New(`^(([A-Z]{2}\.[A-Z]{2})-\d+): (.+)$`)
)

// parseCSF reports false if the file is not the spreadsheet of the CSF.
func parseCSF(data string, opt Options) (sheet.Table, bool) {
	t, err := sheet.Parse(data, sheet.Options{Fields: csfFields, Encoding: opt.Encoding, Sheet: opt.Sheet})
	if err != nil {
		return sheet.Table{}, false
	}

	hasSubcategory := func(r sheet.Row) bool {
		return csfSubcategory.MatchString(sheet.Clean(t.Cell(r, "subcategory")))
	}
	return t, slices.ContainsFunc(t.Rows, hasSubcategory)
}

type csfReader struct {
	file       *File
	categories map[string]string // titles by id
}

func (f *File) addCSFRows(t sheet.Table) error {
	f.Unused = t.Unused
	reader := csfReader{file: f, categories: map[string]string{}}
	for _, r := range t.Rows {
		place := fmt.Sprint("row ", r.Line)
		reader.addCategory(sheet.Clean(t.Cell(r, "category")), place)
		reader.addSubcategory(sheet.Clean(t.Cell(r, "subcategory")), place)
		if err := f.checkSize(); err != nil {
			return err
		}
	}
	return nil
}

// addCategory adds a category the first time that it appears.
func (r csfReader) addCategory(cell, place string) {
	match := csfCategory.FindStringSubmatch(cell)
	if match == nil {
		return
	}
	title, id, text := match[1], match[2], match[3]

	if r.categories[id] == "" {
		r.categories[id] = title
		r.add(rules.Control{ID: id, Framework: csf, Title: title, Description: text}, place)
	}
}

func (r csfReader) addSubcategory(cell, place string) {
	if cell == "" {
		return
	}
	match := csfSubcategory.FindStringSubmatch(cell)
	if match == nil {
		r.file.addProblem(place, "the subcategory %.60q does not start with an id such as GV.OC-01:", cell)
		return
	}
	id, categoryID, text := match[1], match[2], match[3]

	title := text
	if category := r.categories[categoryID]; category != "" {
		title = category + ": " + text
	}
	r.add(rules.Control{ID: id, Framework: csf, Title: title, Description: text}, place)
}

func (r csfReader) add(c rules.Control, place string) {
	if withdrawal.MatchString(c.Description) {
		r.file.Withdrawn++
		return
	}
	r.file.addEntry(c, place)
}
