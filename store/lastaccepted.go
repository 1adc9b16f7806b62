package store

import (
	"fmt"

	"prodsec/rules"
)

// An AcceptedRevision is accepted evidence, with the version that it was accepted for.
type AcceptedRevision struct {
	EvidenceID, Version string
	// FileID is empty for a link or a text, and URL for a text or a file.
	FileID, URL string
}

// LastAccepted finds the newest accepted evidence of item's type and scope that was submitted before it:
// in f's version if that has any, and else in any other. It returns [ErrNotFound] if there is none.
func (tx *Tx) LastAccepted(f rules.Facts, item rules.Evidence) (AcceptedRevision, error) {
	const query = `
		SELECT e.id, a.version, coalesce(e.file_id, ''), e.url
		FROM assessments a JOIN evidence e ON e.assessment_id = a.id
		WHERE a.product_id = $1 AND e.type = $2 AND e.scope = $3 AND e.review = $4
			AND e.number < (SELECT number FROM evidence WHERE id = $5)
		ORDER BY a.version = $6 DESC, e.number DESC LIMIT 1`
	args := list(f.Product.ID, item.Type, item.Scope, rules.ReviewAccepted, item.ID, f.Version.Name)
	var r AcceptedRevision
	if err := tx.one(query, args, &r.EvidenceID, &r.Version, &r.FileID, &r.URL); err != nil {
		return AcceptedRevision{}, fmt.Errorf("find the revision before %s: %w", item.ID, err)
	}
	return r, nil
}
