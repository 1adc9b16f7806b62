package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/sethvargo/go-retry"
)

var errStillRead = errors.New("another process is still reading the old data")

// Scrub rewrites the database's files and empties SQLite's journal,
// since both keep copies of what has been changed or deleted.
func (db *DB) Scrub(ctx context.Context) error {
	err := db.writer.use(ctx, func(c *connection) error {
		if db.postgres {
			return scrubPostgres(ctx, c.conn)
		}
		return scrubSQLite(ctx, c)
	})
	if err != nil {
		return fmt.Errorf("rewrite the database: %w", err)
	}
	return nil
}

func scrubSQLite(ctx context.Context, c *connection) error {
	if err := c.run(ctx, "VACUUM"); err != nil {
		return err
	}
	var busy, frames, moved int
	if err := c.conn.QueryRowContext(ctx, "PRAGMA wal_checkpoint(TRUNCATE)").Scan(&busy, &frames, &moved); err != nil {
		return err
	}
	if busy != 0 {
		return errStillRead
	}
	return nil
}

// scrubPostgres rewrites the tables that can hold people's text.
// It also renews their statistics, which hold samples of values.
func scrubPostgres(ctx context.Context, conn *sql.Conn) error {
	if err := waitForOlderTransactions(ctx, conn); err != nil {
		return err
	}
	tables := []string{"postings"}
	for _, u := range erasable {
		tables = append(tables, u.table)
	}
	_, err := conn.ExecContext(ctx, `VACUUM (FULL, ANALYZE) `+strings.Join(tables, ", "))
	return err
}

// waitForOlderTransactions waits up to 30 seconds for the transactions
// that can still see the old rows, since PostgreSQL would keep the rows for them.
func waitForOlderTransactions(ctx context.Context, conn *sql.Conn) error {
	const (
		currentTransaction = `SELECT CAST(CAST(pg_current_xact_id() AS xid) AS TEXT)`
		hasOlder           = `
			SELECT EXISTS (
				SELECT 1 FROM pg_stat_activity
				WHERE datname = current_database() AND pid <> pg_backend_pid()
					AND greatest(age(backend_xmin), age(backend_xid)) >= age(CAST(CAST($1 AS TEXT) AS xid)))`
	)
	var current string
	if err := conn.QueryRowContext(ctx, currentTransaction).Scan(&current); err != nil {
		return err
	}

	backoff := backoffFor(30*time.Second, 100*time.Millisecond)
	return retry.Do(ctx, backoff, func(ctx context.Context) error {
		var older bool
		if err := conn.QueryRowContext(ctx, hasOlder, current).Scan(&older); err != nil {
			return err
		}
		if older {
			return retry.RetryableError(errStillRead)
		}
		return nil
	})
}
