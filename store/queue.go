package store

import (
	"context"
	"fmt"
	"time"
)

// A Queue is one kind of job, with payloads of type T.
type Queue[T any] string

// A UserPayload is a payload that one person waits for. Its queue serves people in turn.
type UserPayload interface{ AskedBy() string }

// Add stores a job, to run at once. It reports false, and stores nothing, if a
// job has had this id within [Retention].
func (q Queue[T]) Add(tx *Tx, id string, payload T) (bool, error) {
	// A job's place is one after its asker's last waiting job.
	const insert = `
		INSERT INTO jobs (id, kind, payload, queued_at, run_at, attempt, deferrals, done_at, error, asker, place)
		VALUES ($1, $2, $3, $4, $4, 0, 0, 0, '', $5,
			coalesce((SELECT max(place) + 1 FROM jobs WHERE kind = $2 AND asker = $5 AND done_at = 0), 0))
		ON CONFLICT DO NOTHING`
	tx.enqueued = append(tx.enqueued, string(q))
	added, err := tx.change(insert, q.rowID(id), string(q), asJSON(&payload), at(tx.Now), askerKey(payload))
	if err != nil {
		return false, fmt.Errorf("queue %s: %w", q, err)
	}
	return added, nil
}

// rowID makes a job's id unique among all queues.
func (q Queue[T]) rowID(id string) string { return string(q) + ":" + id }

// askerKey is enough to tell people apart, but not to name one. It is empty if nobody waits for the payload.
func askerKey(payload any) string {
	asked, ok := payload.(UserPayload)
	if !ok || asked.AskedBy() == "" {
		return ""
	}
	return hashOf(asked.AskedBy())[:8]
}

// Put is [Queue.Add] in a transaction of its own: when it returns, the job is on disk.
func (q Queue[T]) Put(ctx context.Context, db *DB, id string, payload T) (bool, error) {
	var added bool
	err := db.writeJob(ctx, func(tx *Tx) (err error) {
		added, err = q.Add(tx, id, payload)
		return err
	})
	if err != nil {
		return false, err
	}
	return added, nil
}

// PutOnce is [Queue.Put], but stores nothing if it has been called with this key within so long, by any process.
func (q Queue[T]) PutOnce(
	ctx context.Context, db *DB, key string, within time.Duration, id string, payload T,
) (bool, error) {
	var added bool
	err := db.writeJob(ctx, func(tx *Tx) error {
		isFirst, err := tx.IsFirstWithin(key, within)
		if err != nil || !isFirst {
			return err
		}
		added, err = q.Add(tx, id, payload)
		return err
	})
	if err != nil {
		return false, err
	}
	return added, nil
}

// Has reports whether a job has had this id. If it cannot tell, it says no.
func (q Queue[T]) Has(ctx context.Context, db *DB, id string) bool {
	err := db.Read(ctx, func(tx *Tx) error {
		return tx.one(`SELECT id FROM jobs WHERE id = $1`, list(q.rowID(id)), new(string))
	})
	return err == nil
}

// IsIdle reports whether every job of the queue has ended.
func (q Queue[T]) IsIdle(tx *Tx) (bool, error) {
	var idle bool
	err := tx.one(`SELECT NOT EXISTS (SELECT 1 FROM jobs WHERE kind = $1 AND done_at = 0)`, list(string(q)), &idle)
	if err != nil {
		return false, fmt.Errorf("read queue %s: %w", q, err)
	}
	return idle, nil
}

// wakeup returns the channel on which this process's workers learn of a new job of this kind.
func (db *DB) wakeup(kind string) chan struct{} {
	signal, _ := db.wakeups.LoadOrStore(kind, make(chan struct{}, 1))
	return signal.(chan struct{})
}

func (db *DB) wake(kind string) {
	select {
	case db.wakeup(kind) <- struct{}{}:
	default:
	}
}
