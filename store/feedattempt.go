package store

import (
	"fmt"
	"time"
)

// A FeedFault says why a feed is not being synced.
type FeedFault struct {
	Feed  string `json:"feed"`
	Cause string `json:"cause"`
	// Absent is set when the source works but does not have this feed.
	Absent bool      `json:"absent,omitempty"`
	Since  time.Time `json:"since"`
}

// A FeedAttempt is the last try to sync a feed.
type FeedAttempt struct {
	At time.Time `json:"at"`
	// Source is a digest of where the feed was looked for.
	Source string `json:"source"`
	// Fault is nil if the try succeeded. Failures counts the consecutive tries that failed.
	Fault    *FeedFault `json:"fault,omitempty"`
	Failures int        `json:"failures,omitempty"`
	// Told is set once the admins have been told of the fault.
	Told bool `json:"told,omitempty"`
}

// FeedAttempts returns the last try of each feed that has ever been tried, by name.
func (tx *Tx) FeedAttempts() (map[string]FeedAttempt, error) {
	var (
		name string
		a    FeedAttempt
	)
	all := map[string]FeedAttempt{}
	err := tx.each(`SELECT name, content FROM feed_attempts`, nil, list(&name, asJSON(&a)), func() { all[name] = a })
	if err != nil {
		return nil, fmt.Errorf("load the last syncs: %w", err)
	}
	return all, nil
}

// SaveFeedAttempt replaces a feed's last try.
func (tx *Tx) SaveFeedAttempt(feed string, a FeedAttempt) error {
	const upsert = `
		INSERT INTO feed_attempts (name, content) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET content = $2`
	if err := tx.exec(upsert, feed, asJSON(&a)); err != nil {
		return fmt.Errorf("note the sync of %s: %w", feed, err)
	}
	return nil
}

// MarkTold records that the admins have been told of these faults. It skips a fault that has ended since.
func (tx *Tx) MarkTold(faults []FeedFault) error {
	attempts, err := tx.FeedAttempts()
	if err != nil {
		return err
	}
	for _, fault := range faults {
		last := attempts[fault.Feed]
		if last.Fault == nil || !last.Fault.Since.Equal(fault.Since) {
			continue
		}
		last.Told = true
		if err := tx.SaveFeedAttempt(fault.Feed, last); err != nil {
			return err
		}
	}
	return nil
}

// FeedFaults returns the fault of each feed whose last try failed, ordered by name.
func (tx *Tx) FeedFaults() ([]FeedFault, error) {
	attempts, err := queryJSONColumn[FeedAttempt](tx, `SELECT content FROM feed_attempts ORDER BY name`)
	if err != nil {
		return nil, fmt.Errorf("load the faults of feeds: %w", err)
	}
	var faults []FeedFault
	for _, a := range attempts {
		if a.Fault != nil {
			faults = append(faults, *a.Fault)
		}
	}
	return faults, nil
}
