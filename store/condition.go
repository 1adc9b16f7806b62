package store

import (
	"slices"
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

// OwnerIs holds if who is one of the product's owners.
func OwnerIs(who rules.Person) Condition {
	const sql = `EXISTS (
		SELECT 1 FROM owners w
		WHERE w.product_id = p.id AND w.until = 0
			AND (w.email = ? AND w.email <> '' OR w.slack_id = ? AND w.slack_id <> ''))`
	return Condition{sql: sql, args: list(who.Email, who.SlackID)}
}

// HasOwner holds if the product has any owner.
func HasOwner() Condition {
	return Condition{sql: `EXISTS (SELECT 1 FROM owners w WHERE w.product_id = p.id AND w.until = 0)`}
}

// TypeIn holds if the product's type is one of types, which must not be empty.
func TypeIn(types []string) Condition { return columnIn("p.type", types) }

// EnvironmentIn holds if the product's environment is one of environments, which must not be empty.
func EnvironmentIn(environments []string) Condition { return columnIn("p.environment", environments) }

func columnIn(column string, values []string) Condition {
	return Condition{sql: column + " IN (?" + strings.Repeat(", ?", len(values)-1) + ")", args: anys(values)}
}

// StatusIs holds if the assessment has this status. The empty status is that of a version with no assessment.
func StatusIs(status rules.Status) Condition {
	return Condition{sql: `coalesce(a.status, '') = ?`, args: list(string(status)), readsAssessment: true}
}

// SignedOff holds if the assessment has a sign-off in force.
func SignedOff() Condition {
	const sql = `EXISTS (SELECT 1 FROM sign_offs s WHERE s.assessment_id = a.id AND s.revoked_at = 0)`
	return Condition{sql: sql, readsAssessment: true}
}

const isDue = `a.id IS NOT NULL AND ` + isOpen + ` AND a.target_date <> ''`

// DueBefore holds if the assessment is open, and its target date is earlier than day, which is YYYY-MM-DD.
func DueBefore(day string) Condition {
	return Condition{sql: isDue + ` AND a.target_date < ?`, args: list(day), readsAssessment: true}
}

// DueAfter is [DueBefore] for a later target date.
func DueAfter(day string) Condition {
	return Condition{sql: isDue + ` AND a.target_date > ?`, args: list(day), readsAssessment: true}
}

// And returns the condition that holds if both c and other do.
func (c Condition) And(other Condition) Condition {
	return Condition{
		sql:             "(" + c.sql + ") AND (" + other.sql + ")",
		args:            slices.Concat(c.args, other.args),
		readsAssessment: c.readsAssessment || other.readsAssessment,
	}
}
