package product

import (
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/mention"
	"prodsec/tools/product/roster"
)

// find begins the edit of the product with the row's id or, if it has none, its name. That may be a new product.
func (im *importer) find(row *roster.Row) (*productEdit, error) {
	if row.ID == "" {
		return im.findByName(row.Name)
	}
	return im.findByID(row.ID)
}

var validID = lazyregexp.New(`^[\pL\pN][\pL\pN _./:#-]*$`)

func (im *importer) findByID(id string) (*productEdit, error) {
	if stored := im.names.ProductID(id); stored != "" {
		if rules.Fold(stored) != rules.Fold(id) {
			return nil, tools.Refuse(tools.Conflict, "The id “%s” is the name of %s.", id, stored)
		}
		return im.load(stored)
	}
	if !validID.MatchString(id) || tools.AssessmentID.MatchString(id) {
		const message = "%.80q cannot be an id. Use letters, digits and _ . / : # -, and not the form ASM-1."
		return nil, tools.Refuse(tools.Invalid, message, id)
	}
	return newProduct(im.call, id), nil
}

func (im *importer) findByName(name string) (*productEdit, error) {
	ids := im.namesakes(name)
	if len(ids) > 1 {
		const message = "“%.200s” could be %s. Give the row an id."
		return nil, tools.Refuse(tools.Conflict, message, name, strings.Join(ids, " or "))
	}
	if len(ids) == 1 {
		return im.load(ids[0])
	}

	id := im.ids.Next()
	for im.names.ProductID(id) != "" || im.isInFile(id) {
		id = im.ids.Next()
	}
	return newProduct(im.call, id), nil
}

// namesakes returns the ids of the products that a name may mean.
// It tries the exact name, then other spellings of it, and then former names.
func (im *importer) namesakes(name string) []string {
	var ids []string
	for _, similar := range im.names.Like(name) {
		if rules.Fold(similar.Name) == rules.Fold(name) {
			return []string{similar.ID}
		}
		ids = append(ids, similar.ID)
	}
	if len(ids) == 0 {
		return im.former.holders(name)
	}
	return ids
}

func (im *importer) isInFile(idOrName string) bool { return im.inFile[rules.NameKey(idOrName)] }

// nameFor returns the row's name, or the product's if the row's is a former name or was only used to find the product.
func (im *importer) nameFor(p rules.Product, row *roster.Row) string {
	if p.Name == "" || row.Name == "" || row.Name == p.Name {
		return row.Name
	}
	var note string
	switch {
	case im.former.has(p, row.Name):
		const message = "%s has been renamed from %s to %s, and keeps the newer name. " +
			"Update the cell, or rename it with save_product."
		note = fmt.Sprintf(message, p.ID, row.Name, p.Name)
	case row.ID == "":
		note = fmt.Sprintf("%s is taken as %s (%s).", row.Name, p.Name, p.ID)
	default:
		return row.Name // the row renames the product
	}
	im.keptNames.Add(aboutRow(row.Line, note))
	return p.Name
}

// checkTakeover refuses a row that seems to be another product under this one's id, and not this one with a new name.
// That happens when a row is inserted into a numbered sheet. The other would inherit the evidence, and so the verdict.
func (im *importer) checkTakeover(e *productEdit, name string) error {
	p := e.Product
	if name == "" || rules.NameKey(name) == rules.NameKey(p.Name) {
		return nil
	}
	past, err := e.past.assessments()
	if err != nil {
		return err
	}
	isOnAnotherRow := im.isInFile(p.Name)
	wouldInherit := len(past) > 0 && !sharesAWord(name, p.Name)
	if !isOnAnotherRow && !wouldInherit {
		return nil
	}
	const message = "%s is the id of %s, not of %s. " +
		"Correct the id or, if it has been renamed, rename it with save_product first."
	return tools.Refuse(tools.Conflict, message, p.ID, p.Name, name)
}

// sharesAWord ignores the "s" of a possessive, which would make Bob's Shop look like Ann's Tool.
func sharesAWord(newName, oldName string) bool {
	words := slices.DeleteFunc(spell.LooseWords(newName), func(word string) bool { return word == "s" })
	return mention.Overlap(words, oldName) > 0
}

// formerNames has, by [rules.NameKey], the names that products have been renamed from.
type formerNames map[string][]store.Listing

func loadFormerNames(c *tools.Context) (formerNames, error) {
	all, err := c.FormerNames()
	if err != nil {
		return nil, err
	}
	former := formerNames{}
	for _, listing := range all {
		key := rules.NameKey(listing.Name)
		former[key] = append(former[key], listing)
	}
	return former, nil
}

// holders returns the ids of the products that once had the name.
func (f formerNames) holders(name string) []string {
	if len(f) == 0 {
		return nil // this saves computing the key
	}
	ids := tools.Convert(f[rules.NameKey(name)], func(l store.Listing) string { return l.ID })
	return slices.Compact(ids)
}

// has reports whether the product was renamed from name. If the rename changed only
// case, spacing or punctuation, name must be spelled exactly as the former one was.
func (f formerNames) has(p rules.Product, name string) bool {
	key := rules.NameKey(name)
	needsExact := key == rules.NameKey(p.Name)
	for _, former := range f[key] {
		if former.ID == p.ID && (!needsExact || former.Name == name) {
			return true
		}
	}
	return false
}
