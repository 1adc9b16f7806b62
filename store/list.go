package store

import (
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
)

// A List is an ordered set of versions, each with its product and assessment, that conditions can narrow.
type List struct {
	selection
	// id is the column that identifies a row, and table is the one that has it.
	id, table string
	// readsJoins is set if the selection's where reads more than table.
	readsJoins bool
	// conditions is the part of the selection's where that was built for this list alone.
	conditions string
}

// ProductList is the current version of each product that meets the conditions, ordered by id.
func ProductList(conditions ...Condition) List {
	s := selection{from: currentVersions, where: unlessRetired(inService, conditions), order: byProduct}
	readsJoins := slices.ContainsFunc(conditions, func(c Condition) bool { return c.readsAssessment })
	return List{selection: s, id: "p.id", table: "products p", readsJoins: readsJoins}.narrow(conditions)
}

// AssessmentList is each assessment that meets the conditions. Open ones come first, and then the newest.
func AssessmentList(conditions ...Condition) List {
	where := unlessRetired(ofProductInService, conditions)
	s := selection{from: allAssessments, where: where, order: ` ORDER BY ` + isOpen + ` DESC, a.number DESC`}
	readsJoins := slices.ContainsFunc(conditions, func(c Condition) bool { return !c.readsAssessment })
	return List{selection: s, id: "a.id", table: "assessments a", readsJoins: readsJoins}.narrow(conditions)
}

// ActiveList is each assessment of [Tx.Active] that meets the conditions.
func ActiveList(conditions ...Condition) List {
	s := selection{from: allAssessments, where: isActive, order: byAssessment}
	return List{selection: s, id: "a.id", readsJoins: true}.narrow(conditions)
}

// unlessRetired returns where, which leaves out retired products, unless one of the conditions decides that.
func unlessRetired(where string, conditions []Condition) string {
	if slices.ContainsFunc(conditions, func(c Condition) bool { return c.decidesRetired }) {
		return "TRUE"
	}
	return where
}

func (l List) narrow(conditions []Condition) List {
	for _, c := range conditions {
		sql := c.sql
		for _, arg := range c.args {
			l.args = append(l.args, arg)
			sql = strings.Replace(sql, "?", fmt.Sprint("$", len(l.args)), 1)
		}
		l.conditions += " AND (" + sql + ")"
	}
	l.where += l.conditions
	return l
}

// fewestTables returns a FROM that is enough to count the rows, or to name them.
func (l List) fewestTables() string {
	if l.readsJoins {
		return l.from
	}
	return l.table
}

// LoadPage loads a page of l. It also returns the length of l.
func (tx *Tx) LoadPage(l List, page Page) ([]rules.Facts, int, error) {
	defer tx.connection.forget(l.conditions)
	return tx.loadPage(l.selection, l.fewestTables(), page)
}

// LoadEach visits the rows of l in order. It holds only some hundreds of them in memory at a time.
func (tx *Tx) LoadEach(l List, visit func(rules.Facts)) error {
	defer tx.connection.forget(l.conditions)
	query := `SELECT ` + l.id + ` FROM ` + l.fewestTables() + ` WHERE ` + l.where + l.order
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

func anys(texts []string) []any {
	values := make([]any, len(texts))
	for i, text := range texts {
		values[i] = text
	}
	return values
}
