package store

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

var (
	// ErrFeedLeased is returned when another sync is working on a feed.
	ErrFeedLeased = errors.New("another sync is under way")
	// ErrFeedLeaseLost is returned when a sync did not renew its lease in time, and another sync has removed it.
	ErrFeedLeaseLost = errors.New("it was stalled for too long, and another sync has begun since")
)

// FeedLeaseDuration is how long a sync's lease on its feeds lasts after each renewal.
const FeedLeaseDuration = 15 * time.Second

// isLiveFeedLease takes the time and FeedLeaseDuration as arguments. A lease that expires far
// in the future is not live: it was made before the clock was put back.
const isLiveFeedLease = `expires_at > $1 AND expires_at - $1 <= CAST($2 AS BIGINT) * 4`

// LeasedFeeds names the feeds that a sync is working on.
func (tx *Tx) LeasedFeeds() ([]string, error) {
	const query = `SELECT name FROM feed_holds WHERE ` + isLiveFeedLease
	names, err := queryColumn[string](tx, query, at(tx.Now), FeedLeaseDuration.Milliseconds())
	if err != nil {
		return nil, fmt.Errorf("find held feeds: %w", err)
	}
	return names, nil
}

// BeginSync numbers a sync and leases all of the feeds for it, or returns [ErrFeedLeased].
func (tx *Tx) BeginSync(feeds []string) (int, error) {
	held, err := tx.LeasedFeeds()
	if err != nil {
		return 0, err
	}
	for _, name := range feeds {
		if slices.Contains(held, name) {
			return 0, ErrFeedLeased
		}
	}

	const deleteExpired = `DELETE FROM feed_holds WHERE NOT (` + isLiveFeedLease + `)`
	if err := tx.exec(deleteExpired, at(tx.Now), FeedLeaseDuration.Milliseconds()); err != nil {
		return 0, fmt.Errorf("end dead syncs: %w", err)
	}
	sync, err := tx.nextNumber("sync")
	if err != nil {
		return 0, err
	}

	const insert = `INSERT INTO feed_holds (name, sync, expires_at) VALUES ($1, $2, $3)`
	expiry := at(tx.Now.Add(FeedLeaseDuration))
	for _, name := range feeds {
		if err := tx.exec(insert, name, sync, expiry); err != nil {
			return 0, fmt.Errorf("hold %s: %w", name, err)
		}
	}
	return sync, nil
}

// RenewFeedLease extends a sync's lease on its feeds, or returns [ErrFeedLeaseLost].
func (tx *Tx) RenewFeedLease(sync int) error {
	expiry := at(tx.Now.Add(FeedLeaseDuration))
	held, err := tx.change(`UPDATE feed_holds SET expires_at = $2 WHERE sync = $1`, sync, expiry)
	if err != nil {
		return fmt.Errorf("renew the hold on feeds: %w", err)
	}
	if !held {
		return ErrFeedLeaseLost
	}
	return nil
}

// EndSync releases a sync's feeds.
func (tx *Tx) EndSync(sync int) error {
	if err := tx.exec(`DELETE FROM feed_holds WHERE sync = $1`, sync); err != nil {
		return fmt.Errorf("release feeds: %w", err)
	}
	return nil
}

type feedSource struct {
	From string `json:"from"`
}

// FeedSource returns the folder or mirror that the last sync was given, or "" if it was given none.
func (tx *Tx) FeedSource() (string, error) {
	var source feedSource
	err := tx.one(`SELECT content FROM feed_source`, nil, asJSON(&source))
	if err != nil && !errors.Is(err, ErrNotFound) {
		return "", fmt.Errorf("load the last source of feeds: %w", err)
	}
	return source.From, nil
}

// SetFeedSource replaces what [Tx.FeedSource] returns. from must have no password in it.
func (tx *Tx) SetFeedSource(from string) error {
	if err := tx.exec(`DELETE FROM feed_source`); err != nil {
		return fmt.Errorf("note the source of feeds: %w", err)
	}
	if from == "" {
		return nil
	}
	if err := tx.exec(`INSERT INTO feed_source (content) VALUES ($1)`, asJSON(&feedSource{From: from})); err != nil {
		return fmt.Errorf("note the source of feeds: %w", err)
	}
	return nil
}
