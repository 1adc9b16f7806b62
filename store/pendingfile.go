package store

import (
	"context"
	_ "embed" // for the table's definition
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"prodsec/config"
)

// pendingSuffix names the file, beside a SQLite database, that holds its pending records.
const pendingSuffix = "-pending"

var errStrayRecords = errors.New("it has audit records of a database that is no longer there; " +
	"move the -pending files to where that database is, or delete them")

//go:embed migrations/*_pending_records.sql
var createPendingTable string

// openPendingFile neither creates the file nor reads it. Most commands never need it.
func (db *DB) openPendingFile() error {
	db.pendingPath = db.path + pendingSuffix
	handle, err := connectSQLite(db.pendingPath, durableOptions+"&mode=rw")
	if err != nil {
		return err
	}
	db.pending = newPool(handle, 1, beginWithin(busyTimeout))
	db.pending.setUp = createPendingTable
	return nil
}

// createPendingFile creates the file if the database needs one and has none. Like SQLite's journals, it gets the
// database's mode and owner. So a command that root runs does not lock the bot out.
func (db *DB) createPendingFile() error {
	if db.pendingPath == "" || exists(db.pendingPath) {
		return nil
	}
	database, err := os.Stat(db.path)
	if err != nil {
		return err
	}
	err = createPrivate(db.pendingPath)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	copyOwner(database, db.pendingPath)
	return os.Chmod(db.pendingPath, database.Mode().Perm())
}

// checkNoStrayRecords refuses to begin a SQLite database beside the pending records of one that has been moved or
// deleted. The new database would add them to its own log.
func checkNoStrayRecords(ctx context.Context, address string) error {
	if config.IsPostgres(address) || exists(address) {
		return nil
	}
	err := readPendingFile(ctx, address, func(source *Tx) error {
		hasPending, err := source.hasPending()
		if err == nil && hasPending {
			return errStrayRecords
		}
		return err
	})
	if err != nil {
		return fmt.Errorf("%s: %w", address+pendingSuffix, err)
	}
	return nil
}

// copyPendingFile copies the pending records that are beside a stopped bot's database into the transaction's own table.
func (tx *Tx) copyPendingFile(ctx context.Context, database string) error {
	return readPendingFile(ctx, database, func(source *Tx) error { return pendingTable.copyRows(source, tx) })
}

// readPendingFile runs fn on the file beside a database that is not in use, if that file has been set up.
// It leaves the file as it is.
func readPendingFile(ctx context.Context, database string, fn func(*Tx) error) (err error) {
	path := database + pendingSuffix
	if !exists(path) {
		return nil
	}
	file, err := openSingle(ctx, path, untouchedOptions(path), time.Now)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	return file.Read(ctx, func(source *Tx) error {
		hasTable, err := source.hasTable(pendingTable.name)
		if needsRollback(err) { // its process was killed while it set the file up
			return nil
		}
		if err != nil || !hasTable {
			return err
		}
		return fn(source)
	})
}
