package store

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/sethvargo/go-retry"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// retryWhileLocked calls try again, for up to limit, while it fails because another process holds a lock.
func retryWhileLocked(ctx context.Context, limit time.Duration, try func() error) error {
	return retry.Do(ctx, backoffFor(limit, 10*time.Millisecond), func(context.Context) error {
		err := try()
		if isLocked(err) {
			return retry.RetryableError(err)
		}
		return err
	})
}

// backoffFor waits interval between tries, and gives up after limit.
// Unlike a context's deadline, the limit does not cancel a try that has begun.
func backoffFor(limit, interval time.Duration) retry.Backoff {
	deadline := time.Now().Add(limit)
	return func(uint64) (wait time.Duration, stop bool) { return interval, time.Now().After(deadline) }
}

func isLocked(err error) bool {
	const lockNotAvailable = "55P03"
	if pgErr, ok := errors.AsType[*pgconn.PgError](err); ok {
		return pgErr.Code == lockNotAvailable
	}
	const primaryCodeMask = 0xff
	sqliteErr, ok := errors.AsType[*sqlite.Error](err)
	return ok && sqliteErr.Code()&primaryCodeMask == sqlite3.SQLITE_BUSY
}

// needsRollback reports whether a SQLite reader has found the journal of a killed
// process. Only a writer can roll that back.
func needsRollback(err error) bool {
	sqliteErr, ok := errors.AsType[*sqlite.Error](err)
	return ok && sqliteErr.Code() == sqlite3.SQLITE_READONLY_ROLLBACK
}
