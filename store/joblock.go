package store

// On PostgreSQL, storing, leasing and finishing a job have a lock of their own, so they do not wait for a long write.
// That is safe because such a transaction changes one job, and perhaps the receipt of its key, by statements that check
// their own conditions. An ordinary write only adds jobs, or deletes finished ones. A redaction and a migration also
// take this lock. They take it second, and its other holders never take the write lock, so none deadlocks.
//
// SQLite has one lock for the whole file.

import (
	"context"
	"fmt"
)

const jobLock = `hashtext('prodsec jobs'), hashtext(current_schema())`

// writeJob runs a transaction that changes one job.
func (db *DB) writeJob(ctx context.Context, fn func(*Tx) error) error {
	if db.jobs == nil {
		return db.Write(ctx, fn)
	}
	return db.transact(ctx, db.jobs.transact, fn)
}

// lockJobs keeps every job as it is until the write has ended.
func (tx *Tx) lockJobs() error {
	if !tx.db.postgres {
		return nil
	}
	if _, err := tx.change(`SELECT pg_advisory_xact_lock(` + jobLock + `)`); err != nil {
		return fmt.Errorf("lock jobs: %w", err)
	}
	return nil
}
