package store

import (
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

	commonOptions = "_busy_timeout=30000&_dqs=0&_defensive=1"
	largeCache    = "&_pragma=cache_size(-16000)" // in KiB
	readerOptions = commonOptions + "&mode=ro"
	writerOptions = commonOptions + "&_journal_mode=WAL&_synchronous=FULL&_foreign_keys=1&_txlock=immediate" +
		largeCache
)

func (db *DB) openSQLite(path string) error {
	if err := createPrivate(path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	writer, err := connectSQLite(path, writerOptions)
	if err != nil {
		return err
	}
	reader, err := connectSQLite(path, readerOptions)
	if err != nil {
		return errors.Join(err, writer.Close())
	}

	db.path = path
	db.writer = newPool(writer, 1, "BEGIN IMMEDIATE")
	db.reader = newPool(reader, readers, "BEGIN")
	return nil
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
