package store

import (
	"fmt"
	"slices"

	"prodsec/rules"
)

// A List is an ordered set of versions, each with its product and assessment.
type List struct {
	selection
	// id is the column that identifies a row.
	id string
	// fewestTables is a FROM that is enough to count the rows, or to name them.
	fewestTables string
}

// ProductList is the current version of each product in service, ordered by id.
func ProductList() List {
	s := selection{from: currentVersions, where: inService, order: byProduct}
	return List{selection: s, id: "p.id", fewestTables: "products p"}
}

// AssessmentList is each assessment of a product in service. Open ones come first, and then the newest.
func AssessmentList() List {
	const openFirst = ` ORDER BY ` + isOpen + ` DESC, a.number DESC`
	s := selection{from: allAssessments, where: ofProductInService, order: openFirst}
	return List{selection: s, id: "a.id", fewestTables: "assessments a"}
}

// ActiveList is each assessment of [Tx.Active].
func ActiveList() List { return listWhere(isActive) }

// listWhere is the assessments that meet the condition, oldest first.
func listWhere(where string, args ...any) List {
	s := selection{from: allAssessments, where: where, order: byAssessment, args: args}
	return List{selection: s, id: "a.id", fewestTables: allAssessments}
}

// LoadPage loads a page of l. It also returns the length of l.
func (tx *Tx) LoadPage(l List, page Page) ([]rules.Facts, int, error) {
	return tx.loadPage(l.selection, l.fewestTables, page)
}

// LoadEach visits the rows of l in order. It holds only some hundreds of them in memory at a time.
func (tx *Tx) LoadEach(l List, visit func(rules.Facts)) error {
	query := `SELECT ` + l.id + ` FROM ` + l.fewestTables + ` WHERE ` + l.where + l.order
	ids, err := queryColumn[string](tx, query, l.args...)
	if err != nil {
		return fmt.Errorf("find products: %w", err)
	}

	for batch := range slices.Chunk(ids, factsPerBatch) {
		set := tx.setOf(batch)
		all, err := tx.load(selection{from: l.from, where: set.has(l.id), order: l.order, args: set.args})
		if err != nil {
			return err
		}
		for _, f := range all {
			visit(f)
		}
	}
	return nil
}
