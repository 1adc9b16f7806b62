package store

import "fmt"

// FollowingLiveVersions returns the ids of the open assessments whose product has a live version.
// No other can be a patch release.
func (tx *Tx) FollowingLiveVersions() (map[string]bool, error) {
	const query = `
		SELECT a.id FROM assessments a
		WHERE ` + isOpen + ` AND a.product_id IN (SELECT a.product_id FROM assessments a WHERE ` + isLive + `)`
	var id string
	ids := map[string]bool{}
	if err := tx.each(query, nil, list(&id), func() { ids[id] = true }); err != nil {
		return nil, fmt.Errorf("list assessments that follow a live version: %w", err)
	}
	return ids, nil
}
