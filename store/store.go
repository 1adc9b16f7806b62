// Package store keeps everything in one SQLite file, or in PostgreSQL: the domain,
// its history, the audit log and the job queue. The same SQL runs on both.
//
// All access is through a [Tx]. There is one writer at a time, across all processes,
// so a write transaction must never wait for the network or start another one.
package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"prodsec/config"
)

// ErrNotFound is returned when no row has the given id.
var ErrNotFound = errors.New("not found")

// readers is the number of read transactions that can run at once.
const readers = 4

// A DB is an open database. It is safe for concurrent use, also beside other processes.
type DB struct {
	writer, reader *pool
	postgres       bool
	path           string // the SQLite file
	schema         int64  // the number of the last migration that has run
	clock          func() time.Time
	wakeups        sync.Map // job kind to chan struct{}

	auditMu      sync.Mutex
	pendingAudit *auditBatch // the batch that new audit records join, if any
}

// Open opens the database at a path or a postgres:// URL, and brings its schema up to date. A new
// file is readable by its owner alone. clock is read once in each transaction.
func Open(ctx context.Context, address string, clock func() time.Time) (*DB, error) {
	db, err := connect(address, clock)
	if err != nil {
		return nil, err
	}
	if err := db.migrate(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open database %s: %w", config.Printable(address), err), db.Close())
	}
	return db, nil
}

// OpenWithoutMigrating opens a database that has been set up, and does not migrate it. If
// [DB.IsCurrent] is false, only [DB.Backup] and [DB.CheckHealth] work.
func OpenWithoutMigrating(ctx context.Context, address string, clock func() time.Time) (*DB, error) {
	if _, err := os.Stat(address); err != nil && !config.IsPostgres(address) {
		return nil, fmt.Errorf("open database %s: %w", address, ErrNotSetUp)
	}
	db, err := connect(address, clock)
	if err != nil {
		return nil, err
	}
	if err := db.checkSetUp(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("open database %s: %w", config.Printable(address), err), db.Close())
	}
	return db, nil
}

// connect creates the connection pools. It does not read the database.
func connect(address string, clock func() time.Time) (*DB, error) {
	db := &DB{postgres: config.IsPostgres(address), clock: clock}
	open := db.openSQLite
	if db.postgres {
		open = db.openPostgres
	}
	if err := open(address); err != nil {
		return nil, fmt.Errorf("open database %s: %w", config.Printable(address), err)
	}
	return db, nil
}

// Close closes the database. It closes the writer last, so that the writer can checkpoint SQLite's journal.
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
	tx := &Tx{db: db, ctx: ctx}
	defer tx.wakeWorkers()
	return p.transact(ctx, func(c *connection) error {
		tx.Now = db.Now()
		tx.connection = c
		return fn(tx)
	})
}

// ReadValue runs fn in a read transaction, and returns its result.
func ReadValue[T any](ctx context.Context, db *DB, fn func(*Tx) (T, error)) (T, error) {
	var value T
	err := db.Read(ctx, func(tx *Tx) error {
		var err error
		value, err = fn(tx)
		return err
	})
	if err != nil {
		var zero T
		return zero, err
	}
	return value, nil
}
