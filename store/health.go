package store

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"
)

// Ping returns an error unless the database answers within two seconds.
func (db *DB) Ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	_, err := ReadValue(ctx, db, (*Tx).Head)
	return err
}

// CheckHealth returns an error if the file is damaged, or the database cannot be written to. It changes nothing.
func (db *DB) CheckHealth(ctx context.Context) error {
	if !db.postgres {
		if err := db.Read(ctx, (*Tx).checkIntegrity); err != nil {
			return err
		}
		if err := db.Read(ctx, func(tx *Tx) error { return tx.readPending((*Tx).checkIntegrity) }); err != nil {
			return err
		}
	}
	return db.Write(ctx, func(tx *Tx) error { return tx.exec(`DELETE FROM counters WHERE name = ''`) })
}

func (tx *Tx) checkIntegrity() error {
	result, err := queryValue[string](tx, `PRAGMA quick_check(1)`)
	if err != nil {
		return err
	}
	if result != "ok" {
		return errors.New("it is damaged: " + result)
	}
	return nil
}

// Stats say how the bot's own work is going.
type Stats struct {
	Queues []QueueStats `json:"queues"`
	// LastDigest is when a digest was last posted, or had nothing to say. LastSync is the stalest feed's.
	LastDigest time.Time `json:"last_digest,omitzero"`
	LastSync   time.Time `json:"last_sync,omitzero"`
	// Feeds are the feeds in force, without their lists of releases.
	Feeds      []Feed      `json:"feeds,omitempty"`
	FeedFaults []FeedFault `json:"feed_faults,omitempty"`
}

// QueueStats describe one queue.
type QueueStats struct {
	Name          string  `json:"name"`
	Waiting       int     `json:"waiting"`
	OldestSeconds float64 `json:"oldest_seconds"`
	SetAside      int     `json:"set_aside"`
}

// Stats covers the queues that hold a job, and those that have a worker in this process.
func (tx *Tx) Stats() (Stats, error) {
	feeds, _, err := tx.Feeds()
	if err != nil {
		return Stats{}, err
	}
	var v Stats
	for _, f := range feeds {
		f.Ecosystems = nil
		v.Feeds = append(v.Feeds, f)
		if v.LastSync.IsZero() || f.SyncedAt.Before(v.LastSync) {
			v.LastSync = f.SyncedAt
		}
	}

	v.FeedFaults, err = tx.FeedFaults()
	if err != nil {
		return Stats{}, err
	}
	v.Queues, err = tx.queueStats()
	if err != nil {
		return Stats{}, fmt.Errorf("read vitals: %w", err)
	}
	if err := tx.one(`SELECT max(at) FROM digests`, nil, millis{&v.LastDigest}); err != nil {
		return Stats{}, fmt.Errorf("read vitals: %w", err)
	}
	return v, nil
}

// queueStats orders the queues by name. Its result is never nil, so that it is a list in JSON.
func (tx *Tx) queueStats() ([]QueueStats, error) {
	byName := map[string]*QueueStats{}
	queue := func(name string) *QueueStats {
		if byName[name] == nil {
			byName[name] = &QueueStats{Name: name}
		}
		return byName[name]
	}
	for name := range tx.db.wakeups.Range {
		queue(name.(string))
	}

	var (
		name   string
		count  int
		oldest time.Time
	)
	const waiting = `SELECT kind, count(*), min(queued_at) FROM jobs WHERE done_at = 0 GROUP BY kind`
	err := tx.each(waiting, nil, list(&name, &count, millis{&oldest}), func() {
		q := queue(name)
		q.Waiting = count
		q.OldestSeconds = tx.Now.Sub(oldest).Seconds()
	})
	if err != nil {
		return nil, err
	}
	const setAside = `SELECT kind, count(*) FROM jobs WHERE error <> '' GROUP BY kind`
	if err := tx.each(setAside, nil, list(&name, &count), func() { queue(name).SetAside = count }); err != nil {
		return nil, err
	}

	queues := []QueueStats{}
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		queues = append(queues, *byName[name])
	}
	return queues, nil
}
