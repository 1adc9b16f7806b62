package store

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sethvargo/go-retry"
)

// Scrub rewrites the database's files and empties SQLite's journals,
// since they keep copies of what has been changed or deleted.
func (db *DB) Scrub(ctx context.Context) error {
	if err := db.scrub(ctx); err != nil {
		return fmt.Errorf("rewrite the database: %w", err)
	}
	return nil
}

func (db *DB) scrub(ctx context.Context) error {
	// Pending records keep their text until they are deleted, which the redaction may have failed to do.
	mark, err := ReadValue(ctx, db, (*Tx).mark)
	if err != nil {
		return err
	}
	if db.postgres {
		if err := db.deleteFolded(ctx, mark); err != nil {
			return err
		}
		db.reader.endFinishedReads(ctx)
		return db.writer.use(ctx, func(c *connection) error { return scrubPostgres(ctx, c) })
	}

	if exists(db.pendingPath) {
		if err := db.deleteFolded(ctx, mark); err != nil {
			return err
		}
		if err := scrubSQLite(ctx, db.pending); err != nil {
			return err
		}
	}
	return scrubSQLite(ctx, db.writer)
}

func scrubSQLite(ctx context.Context, p *pool) error {
	return p.use(ctx, func(c *connection) error {
		if err := c.setLockWait(ctx, busyTimeout); err != nil {
			return err
		}
		if err := c.run(ctx, "VACUUM"); err != nil {
			return err
		}
		// SQLite does not wait for another process that is emptying the log too, as serve does after so large a write.
		return retry.Do(ctx, backoffFor(busyTimeout, 100*time.Millisecond), func(ctx context.Context) error {
			err := emptyJournal(ctx, c, busyTimeout)
			if errors.Is(err, errStillRead) {
				return retry.RetryableError(err)
			}
			return err
		})
	})
}

// scrubPostgres rewrites the tables that can hold people's text.
// It also renews their statistics, which hold samples of values.
func scrubPostgres(ctx context.Context, c *connection) error {
	if err := waitForOlderTransactions(ctx, c); err != nil {
		return err
	}
	tables := []string{"postings", "name_index", "standing_pages", pendingTable.name}
	for _, u := range erasable {
		tables = append(tables, u.table)
	}
	const timeout = 24 * time.Hour // its time grows with the database, and its caller can stop it
	return c.runWithin(ctx, timeout, `VACUUM (FULL, ANALYZE) `+strings.Join(tables, ", "))
}

// waitForOlderTransactions waits up to 30 seconds for the transactions
// that can still see the old rows, since PostgreSQL would keep the rows for them.
func waitForOlderTransactions(ctx context.Context, c *connection) error {
	const (
		currentTransaction = `SELECT CAST(CAST(pg_current_xact_id() AS xid) AS TEXT)`
		hasOlder           = `
			SELECT EXISTS (
				SELECT 1 FROM pg_stat_activity
				WHERE datname = current_database() AND pid <> pg_backend_pid()
					AND greatest(age(backend_xmin), age(backend_xid)) >= age(CAST(CAST($1 AS TEXT) AS xid)))`
	)
	var current string
	if err := c.one(ctx, currentTransaction, nil, &current); err != nil {
		return err
	}

	backoff := backoffFor(30*time.Second, 100*time.Millisecond)
	return retry.Do(ctx, backoff, func(ctx context.Context) error {
		var older bool
		if err := c.one(ctx, hasOlder, list(current), &older); err != nil {
			return err
		}
		if older {
			return retry.RetryableError(errStillRead)
		}
		return nil
	})
}
