package store

// This file reads the times from which a report is worked out. Once one of them has passed, no write changes it.

import (
	"fmt"
	"time"

	"prodsec/rules"
)

// A Span is the time from Since up to, but not including, Until. A zero Until means that it has not ended.
// The zero Span never began.
type Span struct{ Since, Until time.Time }

// Covers reports whether t is in the span.
func (s Span) Covers(t time.Time) bool {
	return !s.Since.IsZero() && !t.Before(s.Since) && (s.Until.IsZero() || t.Before(s.Until))
}

// A PastAssessment has the times of an assessment's life. A time is zero if that has not happened.
type PastAssessment struct {
	ProductID                      string
	OpenedAt, ReadyAt, CancelledAt time.Time
	// SignOffs each last until they are revoked. The oldest is first.
	SignOffs []Span
	// Endings are the times for which its signed-off version had ended.
	Endings []Span
	// Waivers are those that were granted. Each lasts until it expires or is revoked.
	Waivers []Span
}

// PastAssessments returns every assessment that there has been, by id.
func (tx *Tx) PastAssessments() (map[string]*PastAssessment, error) {
	const query = `SELECT id, product_id, opened_at, ready_at, cancelled_at FROM assessments`
	var (
		id  string
		row PastAssessment
	)
	all := map[string]*PastAssessment{}
	columns := list(&id, &row.ProductID, millis{&row.OpenedAt}, millis{&row.ReadyAt}, millis{&row.CancelledAt})
	if err := tx.each(query, nil, columns, func() { all[id] = new(row) }); err != nil {
		return nil, fmt.Errorf("load past assessments: %w", err)
	}

	const (
		signOffs = `SELECT assessment_id, signed_at, revoked_at FROM sign_offs ORDER BY signed_at`
		endings  = `
			SELECT assessment_id, since, until FROM past_endings
			UNION ALL SELECT id, ended_at, 0 FROM assessments WHERE ended_at <> 0`
		waivers = `
			SELECT assessment_id, decided_at, expires_at FROM waivers WHERE state = 'granted'
			UNION ALL SELECT assessment_id, granted_at, decided_at FROM waivers WHERE state = 'revoked'`
	)
	var span Span
	adders := map[string]func(){
		signOffs: func() { all[id].SignOffs = append(all[id].SignOffs, span) },
		endings:  func() { all[id].Endings = append(all[id].Endings, span) },
		waivers:  func() { all[id].Waivers = append(all[id].Waivers, span) },
	}
	err := Together(tx, []string{signOffs, endings, waivers}, func(query string) error {
		return tx.each(query, nil, list(&id, millis{&span.Since}, millis{&span.Until}), adders[query])
	})
	if err != nil {
		return nil, fmt.Errorf("load past assessments: %w", err)
	}
	return all, nil
}

// keepEndings must be called before ended_at is overwritten. where selects the assessments, and is given id as $1.
func (tx *Tx) keepEndings(where, id string) error {
	insert := `
		INSERT INTO past_endings (assessment_id, since, until)
		SELECT id, ended_at, CAST($2 AS BIGINT) FROM assessments WHERE ended_at <> 0 AND (` + where + `)`
	return tx.exec(insert, id, at(tx.Now))
}

// NotInServiceAt returns the ids of the products that had yet to be registered at a moment, or were retired then.
// It also counts the others.
func (tx *Tx) NotInServiceAt(moment time.Time) (ids map[string]bool, inService int, err error) {
	const query = `
		SELECT id FROM products WHERE created_at > $1
		UNION ALL
		SELECT product_id FROM retirements WHERE retired_at <= $1 AND (restored_at = 0 OR restored_at > $1)`
	var (
		id    string
		total int
	)
	ids = map[string]bool{}
	err = tx.Together(
		func() error { return tx.each(query, list(at(moment)), list(&id), func() { ids[id] = true }) },
		func() error { return tx.one(`SELECT count(*) FROM products`, nil, &total) },
	)
	if err != nil {
		return nil, 0, fmt.Errorf("list past products: %w", err)
	}
	return ids, total - len(ids), nil
}

// PolicyAt loads the policy that was in force at a moment, or returns [ErrNotFound].
func (tx *Tx) PolicyAt(moment time.Time) (*rules.Policy, error) {
	const query = `SELECT digest FROM policy_terms WHERE since <= $1 ORDER BY seq DESC LIMIT 1`
	digest, err := queryValue[string](tx, query, at(moment))
	if err != nil {
		return nil, fmt.Errorf("load policy terms: %w", err)
	}
	return tx.KeptPolicy(digest)
}
