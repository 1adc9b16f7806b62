package product

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/product/roster"
)

// rowsPerLoad is how many rows' products are loaded together, and are in memory at once.
const rowsPerLoad = 5000

// A storedProduct is a product as it was before the import.
type storedProduct struct {
	facts rules.Facts
	past  *past
	// row is the first that is likely to be about it.
	row *roster.Row
}

// loadAhead loads what the rows are likely to need, so that no row waits for a query of its own.
// A wrong guess costs only time.
func (im *importer) loadAhead(rows []roster.Row) error {
	rowOf := map[string]*roster.Row{}
	var ids []string
	for i := range rows {
		if id := im.guessProduct(&rows[i]); id != "" && rowOf[id] == nil {
			rowOf[id] = &rows[i]
			ids = append(ids, id)
		}
	}
	var (
		all      []rules.Facts
		assessed []string
	)
	err := im.call.Together(
		store.Into(&all, func() ([]rules.Facts, error) { return im.call.ProductsByID(ids) }),
		store.Into(&assessed, func() ([]string, error) { return im.call.AssessedOrTested(ids) }))
	if err != nil {
		return err
	}

	mayBeAssessed := tools.SetOf(assessed)
	im.stored = make(map[string]storedProduct, len(all))
	var changing []storedProduct
	for _, f := range all {
		p := storedProduct{facts: f, past: newPast(im.call, f.Product.ID), row: rowOf[f.Product.ID]}
		p.past.isLoaded = !mayBeAssessed[f.Product.ID] // there are no assessments to load
		im.stored[f.Product.ID] = p
		if p.getsVersion() || p.getsNameOrAnswer() {
			changing = append(changing, p)
		}
	}
	return store.Together(im.call.Tx, changing, storedProduct.loadPast)
}

// guessProduct returns the id of the product that a row seems to be about, or "".
func (im *importer) guessProduct(row *roster.Row) string {
	if row.ID != "" {
		return im.names.ProductID(row.ID)
	}
	if ids := im.namesakes(row.Name); len(ids) == 1 {
		return ids[0]
	}
	return ""
}

func (p storedProduct) getsVersion() bool {
	return p.row.Version != "" && p.row.Version != p.facts.Version.Name
}

func (p storedProduct) getsNameOrAnswer() bool {
	for field, answer := range p.row.Answers {
		if answer != p.facts.Version.Answers[field] {
			return true
		}
	}
	return p.row.Name != "" && p.row.Name != p.facts.Product.Name
}

func (p storedProduct) loadPast() error {
	if p.getsVersion() {
		if _, err := p.past.version(p.row.Version); err != nil {
			return err
		}
	}
	if !p.getsNameOrAnswer() {
		return nil
	}
	_, err := p.past.assessments()
	return err
}

// load begins the edit of a product that is stored, or that an earlier row has registered.
func (im *importer) load(id string) (*productEdit, error) {
	if first, ok := im.applied[id]; ok { // a second row is only compared with the first
		return newEdit(im.call, rules.Facts{Product: rules.Product{ID: id, Name: first.productName}}), nil
	}
	if p, ok := im.stored[id]; ok {
		e := newEdit(im.call, p.facts)
		e.past = p.past
		return e, nil
	}
	f, err := im.call.Product(id)
	if err != nil {
		return nil, err
	}
	return newEdit(im.call, f), nil
}
