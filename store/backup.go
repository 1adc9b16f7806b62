package store

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
)

// Backup writes a snapshot of the database to a new SQLite file with the same schema, while work goes on.
// The file appears only once it is complete.
func (db *DB) Backup(ctx context.Context, path string) (err error) {
	if err := checkFree(path); err != nil {
		return err
	}
	if err := db.FoldPending(ctx); err != nil {
		return fmt.Errorf("back up: %w", err)
	}
	s, err := newScratch(ctx, filepath.Dir(path), db.clock)
	if err != nil {
		return fmt.Errorf("back up: %w", err)
	}
	defer func() { err = errors.Join(err, s.close()) }()

	if db.postgres {
		err = s.Write(ctx, func(target *Tx) error { return db.copyOut(ctx, target) })
	} else {
		err = s.load(ctx, sqliteURI(db.path, "mode=ro"), (*Tx).dropPendingWork)
	}
	if err != nil {
		return fmt.Errorf("back up: %w", err)
	}
	return s.publish(ctx, path)
}

// copyOut copies PostgreSQL's rows into an empty SQLite database.
func (db *DB) copyOut(ctx context.Context, target *Tx) error {
	tables, err := target.createTables(db.schema)
	if err != nil {
		return err
	}
	err = db.Read(ctx, func(source *Tx) error { return replaceRows(source, target, tables) })
	if err != nil {
		return err
	}
	if slices.ContainsFunc(tables, func(t table) bool { return t.name == pendingTable.name }) {
		// Records may have arrived since the backup began. A SQLite database would not look for them in that table.
		if err := target.foldPending(); err != nil {
			return err
		}
	}
	return target.dropPendingWork()
}

// dropPendingWork removes the unfinished jobs and the schedules from a backup.
// The running bot goes on to do that work, so a restored one must not do it again.
func (tx *Tx) dropPendingWork() error {
	if err := tx.exec(`UPDATE jobs SET done_at = $1, payload = 'null' WHERE done_at = 0`, at(tx.Now)); err != nil {
		return err
	}
	return tx.exec(`DELETE FROM schedules`)
}
