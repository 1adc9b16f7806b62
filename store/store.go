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
	"sync/atomic"
	"time"

	"prodsec/config"
)

// ErrNotFound is returned when no row has the given id.
var ErrNotFound = errors.New("not found")

// readers is the number of read transactions that can run at once.
const readers = 8

// A DB is an open database. It is safe for concurrent use, also beside other processes.
type DB struct {
	writer, reader *pool
	jobs           *pool // see [DB.writeJob]; SQLite has none
	postgres       bool
	path           string // the SQLite file
	schema         int64  // the number of the last migration that has run
	clock          func() time.Time
	wakeups        sync.Map // job kind to chan struct{}

	largeReads chan struct{} // see [DB.ReadInTurn]

	records         *batcher[batch]
	tokenLookups    *batcher[tokenLookup]
	lastHead        lastHead
	pending         *pool  // writes the pending records, under a lock of its own
	pendingPath     string // their file, unless they are in the database itself
	hasAddedPending atomic.Bool
}

// Open opens the database at a path or a postgres:// URL, and brings its schema up to date. A new
// file is readable by its owner alone. clock is read once in each transaction.
func Open(ctx context.Context, address string, clock func() time.Time) (*DB, error) {
	if err := checkNoStrayRecords(ctx, address); err != nil {
		return nil, err
	}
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
	db := &DB{postgres: config.IsPostgres(address), clock: clock, largeReads: make(chan struct{}, largeReaders)}
	db.records = newBatcher[batch]()
	db.tokenLookups = newBatcher[tokenLookup]()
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
func (db *DB) Close() error {
	if db.hasAddedPending.Swap(false) {
		_ = db.tryWrite(context.Background(), (*Tx).foldPending) // or else the next write does
	}
	var jobsErr error
	if db.jobs != nil {
		jobsErr = db.jobs.close()
	}
	return errors.Join(jobsErr, db.reader.close(), db.pending.close(), db.writer.close())
}

// Now reads the clock, to the precision that is stored.
func (db *DB) Now() time.Time { return db.clock().UTC().Truncate(time.Millisecond) }

// Read runs fn on one consistent snapshot.
func (db *DB) Read(ctx context.Context, fn func(*Tx) error) error {
	return db.transact(ctx, db.reader.transact, func(tx *Tx) error {
		tx.isRead = true
		return fn(tx)
	})
}

// Write runs fn and commits its changes to disk, unless it returns an error.
func (db *DB) Write(ctx context.Context, fn func(*Tx) error) error {
	defer db.shrinkJournal(ctx, db.journalSize())
	return db.write(ctx, db.writer.transact, fn)
}

// tryWrite is like Write, but returns errBusy rather than wait for another write, or for what one has left.
func (db *DB) tryWrite(ctx context.Context, fn func(*Tx) error) error {
	if db.journalSize() > maxJournalSize { // a commit might move all of it into the database
		db.writer.useInBackground(ctx, func(c *connection) error { return emptyJournal(ctx, c, 0) })
		return errBusy
	}
	return db.write(ctx, db.writer.tryTransact, fn)
}

// write runs a write transaction, and then deletes the pending records that it has folded.
func (db *DB) write(ctx context.Context, run transactFunc, fn func(*Tx) error) error {
	var mark int64
	err := db.transact(ctx, run, func(tx *Tx) (err error) {
		if err := fn(tx); err != nil {
			return err
		}
		if err := tx.indexNames(); err != nil {
			return err
		}
		if tx.hasFolded { // the mark is read last, because a savepoint may have undone the folding
			mark, err = tx.mark()
		}
		return err
	})
	if err != nil {
		return err
	}
	if mark != 0 {
		_ = db.deleteFolded(ctx, mark) // the write has been committed, and the next one tries again
	}
	return nil
}

// A transactFunc is a method of a [pool] that lends a connection.
type transactFunc func(context.Context, func(*connection) error) error

func (db *DB) transact(ctx context.Context, run transactFunc, fn func(*Tx) error) error {
	tx := &Tx{db: db, ctx: ctx}
	defer tx.wakeWorkers()
	return run(ctx, func(c *connection) error {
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
