package store

import (
	"fmt"
	"time"

	"prodsec/rules"
)

// ActorsIn lists those who have an entry in the history of one of a product's assessments.
func (tx *Tx) ActorsIn(productID, assessmentID string) ([]rules.Person, error) {
	return tx.actors(`assessment_id = $2`, productID, assessmentID)
}

// ActorsSince lists those who have an entry in a product's history after a revision.
func (tx *Tx) ActorsSince(productID string, revision int) ([]rules.Person, error) {
	return tx.actors(`revision > $2`, productID, revision)
}

func (tx *Tx) actors(condition string, args ...any) ([]rules.Person, error) {
	query := `SELECT DISTINCT actor FROM history WHERE product_id = $1 AND ` + condition
	people, err := queryRows(tx, func(p *rules.Person) []any { return list(asJSON(p)) }, query, args...)
	if err != nil {
		return nil, fmt.Errorf("list who has acted: %w", err)
	}
	return people, nil
}

// Revision returns the number of a product's last history entry.
func (tx *Tx) Revision(productID string) (int, error) {
	const query = `SELECT coalesce(max(revision), 0) FROM history WHERE product_id = $1`
	revision, err := queryValue[int](tx, query, productID)
	if err != nil {
		return 0, fmt.Errorf("find the revision of %s: %w", productID, err)
	}
	return revision, nil
}

// LastEventTime returns the time of a product's last history entry with an action. It is zero if there is none.
func (tx *Tx) LastEventTime(productID, action string) (time.Time, error) {
	const query = `SELECT max(at) FROM history WHERE product_id = $1 AND action = $2`
	var last time.Time
	if err := tx.one(query, list(productID, action), millis{&last}); err != nil {
		return time.Time{}, fmt.Errorf("find the last %s of %s: %w", action, productID, err)
	}
	return last, nil
}
