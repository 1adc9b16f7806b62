package store

import (
	"errors"
	"fmt"

	"prodsec/rules"
)

// DropReviewNotices removes the unsent notices of a submission's review.
func (tx *Tx) DropReviewNotices(evidenceID string) error {
	const remove = `DELETE FROM notices WHERE batch = '' AND task_kind = $1 AND task_about = $2`
	if err := tx.exec(remove, TaskEvidence, evidenceID); err != nil {
		return fmt.Errorf("remove notices: %w", err)
	}
	return nil
}

// WithdrawDocument takes retracted evidence out of searches. The revision before it is the latest again.
func (tx *Tx) WithdrawDocument(evidenceID string) error {
	d, err := tx.EvidenceDocument(evidenceID)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil || !d.Latest {
		return err
	}
	if _, err := tx.retireLatestRevision(d); err != nil {
		return fmt.Errorf("withdraw %s: %w", evidenceID, err)
	}

	const earlier = `d.name_key = $1 AND d.product_id = $2 AND e.type = $3 AND e.review <> $4 ORDER BY d.number DESC`
	previous, err := tx.document(earlier, rules.Fold(d.Name), d.ProductID, d.EvidenceType, rules.ReviewRetracted)
	if errors.Is(err, ErrNotFound) {
		return nil
	}
	if err != nil {
		return err
	}
	if err := tx.exec(`UPDATE documents SET latest = TRUE WHERE number = $1`, previous.Number); err != nil {
		return fmt.Errorf("withdraw %s: %w", evidenceID, err)
	}
	return tx.rescanDocuments(`d.number = $1`, previous.Number)
}
