package store

import (
	"fmt"
	"slices"
	"time"

	"prodsec/rules"
)

// LiveVersions loads a product's live versions, oldest first. A version is live from its sign-off until it is ended.
func (tx *Tx) LiveVersions(productID string) ([]rules.Facts, error) {
	return tx.assessmentsWhere(`a.product_id = $1 AND `+isLive, productID)
}

// EndVersion ends the live sign-off of an assessment.
// successorID is the assessment whose sign-off ends it, or is empty if a person does.
func (tx *Tx) EndVersion(assessmentID, successorID string, when time.Time) error {
	if err := tx.keepEndings(`id = $1`, assessmentID); err != nil {
		return fmt.Errorf("end %s: %w", assessmentID, err)
	}
	const update = `UPDATE assessments SET ended_at = $2, ended_by = $3, risk_told_at = 0 WHERE id = $1`
	if err := tx.exec(update, assessmentID, at(when), successorID); err != nil {
		return fmt.Errorf("end %s: %w", assessmentID, err)
	}
	return nil
}

// ReviveVersion undoes [Tx.EndVersion].
func (tx *Tx) ReviveVersion(assessmentID string) error {
	return tx.EndVersion(assessmentID, "", time.Time{})
}

// UndoSuccession takes back what an assessment's sign-off did to other versions, once that is revoked.
// The versions that it ended are live again, unless a later sign-off would have ended them too.
// The tests that were carried from it to open assessments are dropped.
func (tx *Tx) UndoSuccession(assessmentID string) error {
	const (
		passOn = `
			UPDATE assessments SET ended_by = (SELECT r.ended_by FROM assessments r WHERE r.id = $1)
			WHERE ended_by = $1 AND EXISTS (SELECT 1 FROM assessments r WHERE r.id = $1 AND r.ended_by <> '')`
		isRevived = `ended_by = $1 OR id = $1`
		revive    = `UPDATE assessments SET ended_at = 0, ended_by = '', risk_told_at = 0 WHERE ` + isRevived
		dropTests = `
			DELETE FROM services
			WHERE carried_from = $1 AND assessment_id IN (SELECT a.id FROM assessments a WHERE ` + isOpen + `)`
	)
	if err := tx.exec(passOn, assessmentID); err != nil {
		return fmt.Errorf("undo the sign-off of %s: %w", assessmentID, err)
	}
	if err := tx.keepEndings(isRevived, assessmentID); err != nil {
		return fmt.Errorf("undo the sign-off of %s: %w", assessmentID, err)
	}
	for _, statement := range []string{revive, dropTests} {
		if err := tx.exec(statement, assessmentID); err != nil {
			return fmt.Errorf("undo the sign-off of %s: %w", assessmentID, err)
		}
	}
	return nil
}

// SetRiskTold stores when the owners were told that a live version is at risk. The zero time means that it is not.
func (tx *Tx) SetRiskTold(assessmentID string, when time.Time) error {
	if err := tx.exec(`UPDATE assessments SET risk_told_at = $2 WHERE id = $1`, assessmentID, at(when)); err != nil {
		return fmt.Errorf("note the risk of %s: %w", assessmentID, err)
	}
	return nil
}

// A SignedVersion names a sign-off that is in force.
type SignedVersion struct {
	AssessmentID, Version string
	Live                  bool
}

// SignedBefore lists the sign-offs of the product's other versions, newest first.
// If f has an open assessment, it lists only those of assessments that were opened before that one.
func (tx *Tx) SignedBefore(f rules.Facts) ([]SignedVersion, error) {
	lines, err := tx.assessmentLines(f.Product.ID)
	if err != nil {
		return nil, err
	}
	if own := f.Assessment; own != nil && own.Status.Open() {
		newer := slices.IndexFunc(lines, func(a assessmentLine) bool { return a.id == own.ID })
		lines = lines[max(newer, 0):]
	}
	var all []SignedVersion
	for _, a := range lines {
		if a.version != f.Version.Name && a.status == rules.StatusComplete {
			all = append(all, SignedVersion{AssessmentID: a.id, Version: a.version, Live: a.isLive})
		}
	}
	return all, nil
}

// SignedFacts loads the facts that an assessment's sign-off in force froze.
func (tx *Tx) SignedFacts(assessmentID string) (rules.Facts, error) {
	const query = `SELECT facts FROM sign_offs WHERE assessment_id = $1 AND revoked_at = 0`
	var f rules.Facts
	if err := tx.one(query, list(assessmentID), asJSON(&f)); err != nil {
		return rules.Facts{}, fmt.Errorf("load the sign-off of %s: %w", assessmentID, err)
	}
	if f.Assessment == nil {
		return rules.Facts{}, fmt.Errorf("the sign-off of %s is damaged", assessmentID)
	}
	return f, nil
}

// ServicesFailedSince names the services that have failed, and not passed again,
// in the product's assessments that were opened after the given one.
func (tx *Tx) ServicesFailedSince(assessmentID string) ([]string, error) {
	const query = `
		SELECT DISTINCT s.name
		FROM assessments a
		JOIN assessments later ON later.product_id = a.product_id AND later.number > a.number
		JOIN services s ON s.assessment_id = later.id
		WHERE a.id = $1 AND s.failed_at <> 0`
	names, err := queryColumn[string](tx, query, assessmentID)
	if err != nil {
		return nil, fmt.Errorf("find failed services: %w", err)
	}
	return names, nil
}
