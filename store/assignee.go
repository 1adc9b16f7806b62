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

// AssigneeIn holds if the assessment's assignee is one of the people, who must be as [Tx.Assignees] gives them.
// The zero person stands for nobody.
func AssigneeIn(people []rules.Person) Condition {
	if len(people) == 0 {
		return Condition{sql: "FALSE", readsAssessment: true}
	}
	texts := make([]string, len(people))
	for i, who := range people {
		texts[i] = assigneeText(who)
	}
	condition := columnIn("coalesce(a.assignee, '')", texts)
	condition.readsAssessment = true
	return condition
}

// InHand holds if the assessment is open, or security has a task in it.
func InHand() Condition {
	return Condition{sql: `a.id IS NOT NULL AND (` + isOpen + ` OR a.review_due_at <> 0)`, readsAssessment: true}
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
