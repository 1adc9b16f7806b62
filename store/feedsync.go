package store

import (
	"errors"
	"fmt"
	"slices"
	"time"
)

var (
	// ErrFeedHeld is returned when another sync is working on a feed.
	ErrFeedHeld = errors.New("another sync is under way")
	// ErrOvertaken is returned when a sync did not renew its hold in time, and another sync has removed it.
	ErrOvertaken = errors.New("it was stalled for too long, and another sync has begun since")
)

// HoldLength is how long a sync's feeds stay held after it last renewed its hold.
const HoldLength = 15 * time.Second

// isLiveHold takes the time and HoldLength as arguments. A hold that expires far
// in the future is not live: it was made before the clock was put back.
const isLiveHold = `expires_at > $1 AND expires_at - $1 <= CAST($2 AS BIGINT) * 4`

// HeldFeeds names the feeds that a sync is working on.
func (tx *Tx) HeldFeeds() ([]string, error) {
	const query = `SELECT name FROM feed_holds WHERE ` + isLiveHold
	names, err := queryColumn[string](tx, query, at(tx.Now), HoldLength.Milliseconds())
	if err != nil {
		return nil, fmt.Errorf("find held feeds: %w", err)
	}
	return names, nil
}

// BeginSync numbers a sync and holds all of the feeds for it, or returns [ErrFeedHeld].
func (tx *Tx) BeginSync(feeds []string) (int, error) {
	held, err := tx.HeldFeeds()
	if err != nil {
		return 0, err
	}
	for _, name := range feeds {
		if slices.Contains(held, name) {
			return 0, ErrFeedHeld
		}
	}

	const deleteExpired = `DELETE FROM feed_holds WHERE NOT (` + isLiveHold + `)`
	if err := tx.exec(deleteExpired, at(tx.Now), HoldLength.Milliseconds()); err != nil {
		return 0, fmt.Errorf("end dead syncs: %w", err)
	}
	sync, err := tx.nextNumber("sync")
	if err != nil {
		return 0, err
	}

	const insert = `INSERT INTO feed_holds (name, sync, expires_at) VALUES ($1, $2, $3)`
	expiry := at(tx.Now.Add(HoldLength))
	for _, name := range feeds {
		if err := tx.exec(insert, name, sync, expiry); err != nil {
			return 0, fmt.Errorf("hold %s: %w", name, err)
		}
	}
	return sync, nil
}

// RenewHold extends a sync's hold on its feeds, or returns [ErrOvertaken].
func (tx *Tx) RenewHold(sync int) error {
	held, err := tx.change(`UPDATE feed_holds SET expires_at = $2 WHERE sync = $1`, sync, at(tx.Now.Add(HoldLength)))
	if err != nil {
		return fmt.Errorf("renew the hold on feeds: %w", err)
	}
	if !held {
		return ErrOvertaken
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

// heldBatch marks the notices that wait for every SBOM to be matched.
const heldBatch = "held"

// HoldNotice keeps the notices of a product's history entry from being gathered until [Tx.ReleaseNotices].
func (tx *Tx) HoldNotice(productID string, revision int) error {
	const update = `UPDATE notices SET batch = $3 WHERE batch = '' AND product_id = $1 AND revision = $2`
	if err := tx.exec(update, productID, revision, heldBatch); err != nil {
		return fmt.Errorf("hold notice: %w", err)
	}
	return nil
}

// ReleaseNotices lets the held notices be gathered, as if they had all been added now.
func (tx *Tx) ReleaseNotices() error {
	if err := tx.exec(`UPDATE notices SET batch = '', at = $1 WHERE batch = $2`, at(tx.Now), heldBatch); err != nil {
		return fmt.Errorf("release notices: %w", err)
	}
	return nil
}
