package store

import (
	"context"
	"database/sql"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	_ "modernc.org/sqlite" // the driver
)

const (
	// busyTimeout is longer than a large import by another process. commonOptions repeats it in milliseconds.
	busyTimeout = 30 * time.Second

	commonOptions  = "_busy_timeout=30000&_dqs=0&_defensive=1"
	largeCache     = "&_pragma=cache_size(-16000)" // in KiB
	readerOptions  = commonOptions + "&mode=ro"
	durableOptions = commonOptions + "&_journal_mode=WAL&_synchronous=FULL&_pragma=journal_size_limit(16777216)"
	writerOptions  = durableOptions + "&_foreign_keys=1&_txlock=immediate" + largeCache
)

func (db *DB) openSQLite(path string) (err error) {
	if err := createPrivate(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	// Every process must find the same files beside it.
	db.path, err = filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}

	writer, err := connectSQLite(db.path, writerOptions)
	if err != nil {
		return err
	}
	reader, err := connectSQLite(db.path, readerOptions)
	if err != nil {
		return errors.Join(err, writer.Close())
	}
	if err := db.openPendingFile(); err != nil {
		return errors.Join(err, writer.Close(), reader.Close())
	}

	db.writer = newPool(writer, 1, beginWithin(busyTimeout))
	db.writer.tryBegin = tryBeginSQLite
	db.reader = newPool(reader, readers, beginWith("BEGIN"))
	return nil
}

// beginWithin begins a write, and waits so long for the lock.
func beginWithin(wait time.Duration) beginFunc {
	return func(ctx context.Context, c *connection) error {
		if err := c.setLockWait(ctx, wait); err != nil {
			return err
		}
		return c.runOften(ctx, "BEGIN IMMEDIATE")
	}
}

func tryBeginSQLite(ctx context.Context, c *connection) error {
	err := beginWithin(0)(ctx, c)
	if isLocked(err) {
		return errBusy
	}
	return err
}

func connectSQLite(path, options string) (*sql.DB, error) {
	return sql.Open("sqlite", sqliteURI(path, options))
}

func sqliteURI(path, options string) string {
	file := url.URL{Path: filepath.ToSlash(path)}
	return "file:" + file.EscapedPath() + "?" + options
}

// createPrivate makes an empty file that only its owner can read. SQLite would make it
// world-readable. SQLite gives its journals the same mode as this file.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}
