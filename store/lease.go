package store

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"github.com/sethvargo/go-retry"
)

const leaseLength = 15 * time.Second

// A lease is the right to run a job until its run_at. The attempt number is the
// token: a worker that has lost the lease can change nothing.
type lease struct {
	id                 string
	attempt, deferrals int
	payload            json.RawMessage
}

var errLeaseLost = errors.New("another worker has taken the job")

// claim leases the job of this kind that is first in line, or returns [ErrNotFound].
func (db *DB) claim(ctx context.Context, kind string) (lease, error) {
	const (
		due  = `SELECT id FROM jobs WHERE kind = $1 AND done_at = 0 AND run_at <= $2 ORDER BY place, run_at LIMIT 1`
		take = `UPDATE jobs SET attempt = attempt + 1, run_at = $3
			WHERE id = (` + due + `) AND done_at = 0 AND run_at <= $2
			RETURNING id, attempt, deferrals, payload`
	)
	// It reads first, because an idle worker must not take the write lock.
	err := db.Read(ctx, func(tx *Tx) error {
		return tx.one(due, list(kind, at(tx.Now)), new(string))
	})
	if err != nil {
		return lease{}, err
	}

	var l lease
	err = db.writeJob(ctx, func(tx *Tx) error {
		args := list(kind, at(tx.Now), at(tx.Now.Add(leaseLength)))
		return tx.one(take, args, &l.id, &l.attempt, &l.deferrals, asJSON(&l.payload))
	})
	if err != nil {
		return lease{}, err
	}
	return l, nil
}

// keepLease renews the lease until stop is called. The context that it returns ends if the lease is lost.
func (db *DB) keepLease(ctx context.Context, l lease) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(leaseLength / 3):
			}
			if err := db.reschedule(ctx, l, leaseLength); errors.Is(err, errLeaseLost) {
				cancel()
			}
		}
	})
	return ctx, func() {
		cancel()
		renewer.Wait()
	}
}

// reschedule makes the job due after wait, which also renews the lease.
func (db *DB) reschedule(ctx context.Context, l lease, wait time.Duration) error {
	return db.updateLeased(ctx, l, `run_at = CAST($3 AS BIGINT) + $4, deferrals = $5`, wait.Milliseconds(), l.deferrals)
}

// finish ends the job. One that succeeded forgets its payload, which may hold what someone typed.
func (db *DB) finish(ctx context.Context, l lease, failure error) error {
	if failure != nil {
		return db.updateLeased(ctx, l, `done_at = $3, error = $4`, failure.Error())
	}
	return db.updateLeased(ctx, l, `done_at = $3, payload = 'null'`)
}

// updateLeased applies a SET clause to the job, or returns errLeaseLost. In the clause, $3 is the time
// and args begin at $4. It retries through a short outage of the database, because a job whose end is
// not recorded runs again.
func (db *DB) updateLeased(ctx context.Context, l lease, set string, args ...any) error {
	query := `UPDATE jobs SET ` + set + ` WHERE id = $1 AND attempt = $2 AND done_at = 0`
	update := func(tx *Tx) error {
		held, err := tx.change(query, append(list(l.id, l.attempt, at(tx.Now)), args...)...)
		if err != nil {
			return err
		}
		if !held {
			return errLeaseLost
		}
		return nil
	}

	// The waits add up to a quarter of a lease.
	backoff := retry.WithMaxRetries(4, retry.NewExponential(250*time.Millisecond))
	return retry.Do(ctx, backoff, func(ctx context.Context) error {
		err := db.writeJob(ctx, update)
		if err == nil || errors.Is(err, errLeaseLost) {
			return err
		}
		return retry.RetryableError(err)
	})
}
