package store

import (
	"errors"
	"fmt"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

// AcceptedComponents returns what the last accepted SBOM file of a scope lists: that of f's version if it has one,
// and else that of any version. It returns [ErrNotFound] if that file has been erased, or if the last decision on the
// scope was a rejection, a withdrawal or a retirement.
func (tx *Tx) AcceptedComponents(f rules.Facts, scope string) ([]sbom.Component, error) {
	const (
		ofScope = `
			FROM assessments a JOIN evidence e ON e.assessment_id = a.id
			WHERE a.product_id = $1 AND e.type = $2 AND e.scope = $3 AND e.file_id IS NOT NULL
				AND e.review <> 'retracted'`
		newestFirst = `e.reviewed_at DESC, e.number DESC LIMIT 1`
		reviewQuery = `SELECT e.review ` + ofScope + ` AND e.review <> $4 ORDER BY ` + newestFirst
		fileQuery   = `SELECT e.file_id ` + ofScope + ` AND e.review = $4 ORDER BY a.version = $5 DESC, ` + newestFirst
	)
	last, err := queryValue[rules.Review](tx, reviewQuery, f.Product.ID, rules.SBOMType, scope, rules.ReviewPending)
	if err != nil {
		return nil, fmt.Errorf("find a scope's last review: %w", err)
	}
	if last != rules.ReviewAccepted {
		return nil, ErrNotFound
	}

	fileID, err := queryValue[string](tx, fileQuery, f.Product.ID, rules.SBOMType, scope, last, f.Version.Name)
	if err != nil {
		return nil, fmt.Errorf("find a scope's last SBOM: %w", err)
	}
	file, err := tx.SBOMFile(fileID)
	if err != nil {
		return nil, err
	}
	return tx.Components(file.Inventory)
}

// IsSameSBOM reports whether a stored file lists the same components as d, for the same build.
func (tx *Tx) IsSameSBOM(fileID string, d sbom.Document) (bool, error) {
	digest, err := digestOf(d.Components)
	if err != nil {
		return false, fmt.Errorf("compare SBOMs: %w", err)
	}
	const query = `
		SELECT s.subject FROM sbom_files s JOIN inventories i ON i.id = s.inventory_id
		WHERE s.file_id = $1 AND i.digest = $2`
	var subject sbom.Subject
	err = tx.one(query, list(fileID, digest), asJSON(&subject))
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("compare SBOMs: %w", err)
	}
	return subject.IsSameBuild(d.Subject), nil
}

// MoveReviewNotices makes the notices of one submission's review name another submission instead.
func (tx *Tx) MoveReviewNotices(fromID, toID string) error {
	const update = `UPDATE notices SET task_about = $3 WHERE task_kind = $1 AND task_about = $2`
	if err := tx.exec(update, TaskEvidence, fromID, toID); err != nil {
		return fmt.Errorf("move notices: %w", err)
	}
	return nil
}

// IsStaleSBOM reports whether the SBOM of this evidence has yet to be matched with the last sync's advisories.
func (tx *Tx) IsStaleSBOM(evidenceID string) (bool, error) {
	const query = `
		SELECT EXISTS (
			SELECT 1 FROM evidence e
			JOIN sbom_files s ON s.file_id = e.file_id
			JOIN inventories i ON i.id = s.inventory_id
			WHERE e.id = $1 AND (i.sync < (SELECT max(sync) FROM feeds) OR i.format < $2))`
	isStale, err := queryValue[bool](tx, query, evidenceID, sbom.ComponentFormat)
	if err != nil {
		return false, fmt.Errorf("check the match of %s: %w", evidenceID, err)
	}
	return isStale, nil
}
