package store

import (
	"context"
	_ "embed" // for the table's definition
	"errors"
	"io/fs"
	"os"
	"time"
)

// pendingSuffix names the file, beside a SQLite database, that holds its pending records.
const pendingSuffix = "-pending"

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

// copyPendingFile copies the pending records that are beside a stopped bot's database into the transaction's own
// table. It leaves their file as it is.
func (tx *Tx) copyPendingFile(ctx context.Context, database string) (err error) {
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
		return pendingTable.copyRows(source, tx)
	})
}
