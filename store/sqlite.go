package store

import (
	"context"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"modernc.org/sqlite"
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
		return err
	}
	if err := db.openPendingFile(); err != nil {
		return err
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
		return c.begin(ctx, "BEGIN IMMEDIATE")
	}
}

func tryBeginSQLite(ctx context.Context, c *connection) error {
	err := beginWithin(0)(ctx, c)
	if isLocked(err) {
		return errBusy
	}
	return err
}

// connectSQLite does not touch the file. The function that it returns does.
func connectSQLite(path, options string) (openFunc, error) {
	connector, err := sqlite.NewConnector(sqliteURI(path, options))
	if err != nil {
		return nil, err
	}
	return func(ctx context.Context) (session, error) {
		conn, err := connector.Connect(ctx)
		if err != nil {
			return nil, err
		}
		return &sqliteSession{conn: conn, statements: map[string]sqliteStatement{}}, nil
	}, nil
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
