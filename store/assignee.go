package store

import (
	"encoding/json"
	"errors"
	"fmt"

	"prodsec/rules"
)

// SaveAssignee stores who has the assessment.
func (tx *Tx) SaveAssignee(a *rules.Assessment) error {
	const update = `UPDATE assessments SET assignee = $2 WHERE id = $1`
	if err := tx.exec(update, a.ID, assigneeText(a.Assignee)); err != nil {
		return fmt.Errorf("assign %s: %w", a.ID, err)
	}
	return nil
}

// assigneeText returns a person as the column assignee holds them.
func assigneeText(who rules.Person) string {
	if who.IsZero() {
		return ""
	}
	text, _ := json.Marshal(who) // plain data always encodes
	return string(text)
}

// LastAssignee returns who has the product's newest assessment. It is zero if nobody has, or if there is none.
func (tx *Tx) LastAssignee(productID string) (rules.Person, error) {
	const query = `SELECT nullif(assignee, '') FROM assessments WHERE product_id = $1 ORDER BY number DESC LIMIT 1`
	var who rules.Person
	if err := tx.one(query, list(productID), asJSON(&who)); err != nil && !errors.Is(err, ErrNotFound) {
		return rules.Person{}, fmt.Errorf("find the last assignee: %w", err)
	}
	return who, nil
}

// Assignees lists everyone who has an assessment, open or closed. A person whose name has changed is listed twice.
func (tx *Tx) Assignees() ([]rules.Person, error) {
	// There are few, so it steps from each to the next in their index.
	const query = `
		WITH RECURSIVE found (assignee) AS (
			SELECT min(assignee) FROM assessments WHERE assignee <> ''
			UNION ALL
			SELECT (SELECT min(a.assignee) FROM assessments a WHERE a.assignee <> '' AND a.assignee > found.assignee)
			FROM found WHERE found.assignee IS NOT NULL)
		SELECT assignee FROM found WHERE assignee IS NOT NULL ORDER BY assignee`
	return tx.assignees(query)
}

// ActiveAssignees is [Tx.Assignees] for the assessments that can need action.
func (tx *Tx) ActiveAssignees() ([]rules.Person, error) {
	return tx.assignees(`SELECT DISTINCT a.assignee FROM ` + allAssessments + ` WHERE a.assignee <> '' AND ` + isActive)
}

func (tx *Tx) assignees(query string) ([]rules.Person, error) {
	people, err := queryJSONColumn[rules.Person](tx, query)
	if err != nil {
		return nil, fmt.Errorf("list assignees: %w", err)
	}
	return people, nil
}

// Assigned loads each assessment of [Tx.Active] that has an assignee.
func (tx *Tx) Assigned() ([]rules.Facts, error) {
	return tx.assessmentsWhere(isActive + ` AND a.assignee <> ''`)
}

// SaveRequest stores what the team has asked for, or that it waits for nothing.
func (tx *Tx) SaveRequest(a *rules.Assessment) error {
	var asked any = ""
	if a.Request.Kind != "" {
		asked = asJSON(&a.Request.Asked)
	}
	const update = `UPDATE assessments SET request_kind = $2, request = $3 WHERE id = $1`
	if err := tx.exec(update, a.ID, a.Request.Kind, asked); err != nil {
		return fmt.Errorf("store the request of %s: %w", a.ID, err)
	}
	return nil
}
