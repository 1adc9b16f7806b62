package store

import (
	"strings"

	"prodsec/rules"
)

// A Condition is a test of a row of a [List] that the database can make by itself.
type Condition struct {
	// sql is never NULL, so that NOT inverts it. It has a ? for each of args.
	sql  string
	args []any
	// readsAssessment is set if sql reads the assessment a, and not only the product p.
	readsAssessment bool
	// decidesRetired is set if sql says whether retired products belong in the list.
	decidesRetired bool
}

// Not returns the opposite condition.
func (c Condition) Not() Condition {
	c.sql = "NOT (" + c.sql + ")"
	return c
}

// Mentions holds if the product's id, name, type or owner contains query.
// It also holds if the id or name of a product that was merged into it does.
func Mentions(query string) Condition {
	const sql = `
		p.id_key LIKE ? ESCAPE '\'
		OR p.name_key LIKE ? ESCAPE '\'
		OR p.id IN (
			SELECT m.merged_into FROM products m
			WHERE m.retired_at <> 0 AND (m.id_key LIKE ? ESCAPE '\' OR m.name_key LIKE ? ESCAPE '\'))
		OR lower(p.type) LIKE ? ESCAPE '\'
		OR p.id IN (
			SELECT w.product_id FROM owners w
			WHERE w.until = 0 AND lower(w.name || ' ' || w.email || ' ' || w.slack_id) LIKE ? ESCAPE '\')`
	pattern := "%" + likeEscaper.Replace(rules.Fold(query)) + "%"
	return Condition{sql: sql, args: list(pattern, pattern, pattern, pattern, pattern, pattern)}
}

func columnIn(column string, values []string) Condition {
	return Condition{sql: column + " IN (?" + strings.Repeat(", ?", len(values)-1) + ")", args: anys(values)}
}
