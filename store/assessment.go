package store

import (
	"fmt"

	"prodsec/rules"
)

// AddAssessment stores a, without its lists, for the version in f, and gives it its id.
func (tx *Tx) AddAssessment(f rules.Facts, a *rules.Assessment) error {
	id, number, err := tx.nextID("ASM")
	if err != nil {
		return err
	}
	a.ID = id

	const insert = `
		INSERT INTO assessments (id, number, product_id, version, status, target_date, opened_at, ready_at, assignee)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)`
	args := list(
		id, number, f.Product.ID, f.Version.Name, a.Status, a.TargetDate, at(a.OpenedAt), at(a.ReadyAt),
		assigneeText(a.Assignee))
	if err := tx.exec(insert, args...); err != nil {
		return fmt.Errorf("add assessment: %w", err)
	}
	return nil
}

// UpdateAssessment stores a's status and dates.
func (tx *Tx) UpdateAssessment(a *rules.Assessment) error {
	const update = `
		UPDATE assessments SET status = $2, target_date = $3, ready_at = $4,
			cancelled_at = CASE WHEN $2 = 'cancelled' AND cancelled_at = 0 THEN $5 ELSE cancelled_at END
		WHERE id = $1`
	if err := tx.exec(update, a.ID, a.Status, a.TargetDate, at(a.ReadyAt), at(tx.Now)); err != nil {
		return fmt.Errorf("update %s: %w", a.ID, err)
	}
	return nil
}

// AddEvidence stores e and gives it its id. If it is text, it also becomes a [Document].
func (tx *Tx) AddEvidence(assessmentID string, e *rules.Evidence) error {
	id, number, err := tx.nextID("EVD")
	if err != nil {
		return err
	}
	e.ID = id

	const insert = `
		INSERT INTO evidence (
			id, number, assessment_id, type, url, text, file_id,
			submitted_by, submitted_at,
			review, reviewed_by, reviewed_at, reason,
			dated_at, valid_until, carried_from, scope, scope_given, trusted, unnamed)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20)`
	err = tx.exec(insert,
		id, number, assessmentID, e.Type, e.URL, e.Text, nullIfEmpty(e.File.ID),
		asJSON(&e.Submitted.By), at(e.Submitted.At),
		e.Review, asJSON(&e.Reviewed.By), at(e.Reviewed.At), e.Reviewed.Reason,
		at(e.DatedAt), at(e.ValidUntil), e.CarriedFrom, e.Scope, e.ScopeGiven, e.Trusted, e.Unnamed)
	if err != nil {
		return fmt.Errorf("add evidence: %w", err)
	}

	if e.URL != "" {
		return nil
	}
	if err := tx.addEvidenceDocument(id); err != nil {
		return fmt.Errorf("add evidence: %w", err)
	}
	return nil
}

// SaveReview stores the outcome of e's review.
func (tx *Tx) SaveReview(e rules.Evidence) error {
	const update = `
		UPDATE evidence SET review = $2, reviewed_by = $3, reviewed_at = $4, reason = $5, trusted = $6, unnamed = $7
		WHERE id = $1`
	err := tx.exec(update,
		e.ID, e.Review, asJSON(&e.Reviewed.By), at(e.Reviewed.At), e.Reviewed.Reason, e.Trusted, e.Unnamed)
	if err != nil {
		return fmt.Errorf("review %s: %w", e.ID, err)
	}
	return nil
}

// SaveService inserts or updates the record of a service.
func (tx *Tx) SaveService(assessmentID string, s rules.Service) error {
	const upsert = `
		INSERT INTO services (
			assessment_id, name, status, changed_by, changed_at, reason, waiting_on, failed_at,
			carried_from, carried_version, carried_answers)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
		ON CONFLICT (assessment_id, name) DO UPDATE
		SET status = $3, changed_by = $4, changed_at = $5, reason = $6, waiting_on = $7, failed_at = $8,
			carried_from = $9, carried_version = $10, carried_answers = $11`
	err := tx.exec(upsert,
		assessmentID, s.Name, s.Status,
		asJSON(&s.Changed.By), at(s.Changed.At), s.Changed.Reason,
		s.WaitingOn, at(s.FailedAt),
		s.Carried.From, s.Carried.Version, s.Carried.Answers)
	if err != nil {
		return fmt.Errorf("save service: %w", err)
	}
	return nil
}

// AddWaiver stores w and gives it its id.
func (tx *Tx) AddWaiver(assessmentID string, w *rules.Waiver) error {
	id, number, err := tx.nextID("WVR")
	if err != nil {
		return err
	}
	w.ID = id

	const insert = `
		INSERT INTO waivers (
			id, number, assessment_id, requirement,
			requested_by, requested_at, reason, expires_at,
			state, decided_by, decided_at, decision_reason)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)`
	err = tx.exec(insert,
		id, number, assessmentID, w.Requirement,
		asJSON(&w.Requested.By), at(w.Requested.At), w.Requested.Reason, at(w.ExpiresAt),
		w.State, asJSON(&w.Decided.By), at(w.Decided.At), w.Decided.Reason)
	if err != nil {
		return fmt.Errorf("add waiver: %w", err)
	}
	return nil
}

// SaveDecision stores what has been decided about w.
func (tx *Tx) SaveDecision(w rules.Waiver) error {
	const update = `
		UPDATE waivers SET state = $2, decided_by = $3, decided_at = $4, decision_reason = $5,
			granted_at = CASE WHEN state = 'granted' THEN decided_at ELSE granted_at END
		WHERE id = $1`
	if err := tx.exec(update, w.ID, w.State, asJSON(&w.Decided.By), at(w.Decided.At), w.Decided.Reason); err != nil {
		return fmt.Errorf("decide %s: %w", w.ID, err)
	}
	return nil
}
