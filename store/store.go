// Package store keeps everything in one SQLite file: the domain, its history,
// the audit log and the job queue. Its SQL also suits PostgreSQL.
//
// All access is through a [Tx]. There is one writer, so a write transaction must
// never wait for the network, nor start another.
package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/pressly/goose/v3"
	_ "modernc.org/sqlite" // the driver
)

// ErrNotFound means that nothing has the id asked for.
var ErrNotFound = errors.New("not found")

//go:embed migrations/*.sql
var migrations embed.FS

const (
	// The timeout outlasts a large import by another process.
	commonOptions = "_busy_timeout=30000&_dqs=0&_defensive=1"
	writerOptions = commonOptions + "&_journal_mode=WAL&_synchronous=FULL&_foreign_keys=1&_txlock=immediate&_pragma=cache_size(-16000)"
	readerOptions = commonOptions + "&mode=ro"
	readers       = 4
)

// A DB is an open database. It is safe for concurrent use, also beside other processes.
type DB struct {
	writer, reader *pool
	clock          func() time.Time
	wakeups        sync.Map // job kind to chan struct{}
}

// Open opens the database at path and brings its schema up to date. A new one is
// readable by its owner alone. clock is read once in each transaction.
func Open(ctx context.Context, path string, clock func() time.Time) (*DB, error) {
	// SQLite would make the file world-readable; its journals copy the mode set here.
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	if err == nil {
		err = file.Close()
	}
	if err != nil && !errors.Is(err, fs.ErrExist) {
		return nil, fmt.Errorf("create database: %w", err)
	}
	address := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + "?"
	writer, writerErr := sql.Open("sqlite", address+writerOptions)
	reader, readerErr := sql.Open("sqlite", address+readerOptions)
	if err := errors.Join(writerErr, readerErr); err != nil {
		return nil, fmt.Errorf("open database %s: %w", path, err)
	}
	db := &DB{writer: newPool(writer, 1, "BEGIN IMMEDIATE"), reader: newPool(reader, readers, "BEGIN"), clock: clock}
	if err := db.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open database %s: %w", path, err), db.Close())
	}
	return db, nil
}

func (db *DB) migrate(ctx context.Context) error {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectSQLite3, db.writer.db, files)
	if err != nil {
		return err
	}
	stored, known, err := provider.GetVersions(ctx)
	if err != nil {
		return err
	}
	if stored > known {
		return fmt.Errorf("a newer release of prodsec wrote it (schema %d; this one knows %d)", stored, known)
	}
	if _, err := provider.Up(ctx); err != nil {
		return err
	}
	return errors.Join(db.finishMigration(ctx, "unchained", (*Tx).chainEarlierRecords), db.finishMigration(ctx, "unshelved", (*Tx).shelveEarlierEvidence))
}

// finishMigration does the part that SQL cannot, if the migration has left the counter that asks for it.
func (db *DB) finishMigration(ctx context.Context, counter string, finish func(*Tx) error) error {
	var due bool
	err := db.Read(ctx, func(tx *Tx) error {
		return tx.one(`SELECT EXISTS (SELECT 1 FROM counters WHERE name = $1)`, list(counter), &due)
	})
	if err != nil || !due {
		return err
	}
	return db.Write(ctx, func(tx *Tx) error {
		if due, err := tx.change(`DELETE FROM counters WHERE name = $1`, counter); err != nil || !due {
			return err
		}
		return finish(tx)
	})
}

// Close closes the database. The writer goes last, so that it can fold the journal in.
func (db *DB) Close() error { return errors.Join(db.reader.close(), db.writer.close()) }

// Now reads the clock, to the precision that is stored.
func (db *DB) Now() time.Time { return db.clock().UTC().Truncate(time.Millisecond) }

// Read runs fn on one consistent snapshot.
func (db *DB) Read(ctx context.Context, fn func(*Tx) error) error {
	return db.transact(ctx, db.reader, fn)
}

// Write runs fn and commits its changes to disk, unless it returns an error.
func (db *DB) Write(ctx context.Context, fn func(*Tx) error) error {
	return db.transact(ctx, db.writer, fn)
}

func (db *DB) transact(ctx context.Context, p *pool, fn func(*Tx) error) error {
	tx := &Tx{db: db, interrupted: ctx.Err}
	err := p.transact(ctx, func(c *connection) error {
		tx.Now, tx.connection = db.Now(), c
		return fn(tx)
	})
	for _, kind := range tx.enqueued {
		db.wake(kind)
	}
	return err
}
