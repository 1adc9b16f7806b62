package store

import (
	"fmt"
)

// ToolsRunSince names the tools of the calls that have succeeded since head was the head of the audit log. It leaves
// out pending records, which are all of reads. It returns [ErrNotFound] if head is not in the log.
func (tx *Tx) ToolsRunSince(head Head) ([]string, error) {
	const query = `
		SELECT DISTINCT tool, CASE WHEN seq = $1 THEN hash ELSE '' END FROM audit
		WHERE seq = $1 OR seq > $1 AND outcome = $2`
	var (
		names      []string
		name, hash string
	)
	hasHead := head.Seq == 0
	err := tx.each(query, list(head.Seq, OutcomeOK), list(&name, &hash), func() {
		if hash == "" {
			names = append(names, name)
		}
		hasHead = hasHead || hash == head.Hash
	})
	if err != nil {
		return nil, fmt.Errorf("read audit log: %w", err)
	}
	if !hasHead {
		return nil, ErrNotFound
	}
	return names, nil
}
