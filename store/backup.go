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
	isFolded, err := db.TryFoldPending(ctx)
	if err != nil {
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
		fill := func(target *Tx) error { return db.copyFile(target, isFolded) }
		err = s.load(ctx, sqliteURI(db.path, "mode=ro"), fill)
	}
	if err != nil {
		return fmt.Errorf("back up: %w", err)
	}
	return s.publish(ctx, path)
}

// copyFile copies the SQLite database, which is attached to target. Unless the pending records have just been folded,
// it adds them to the copy's audit log.
func (db *DB) copyFile(target *Tx, isFolded bool) error {
	var pending []batch
	if !isFolded {
		// The query for the mark begins the snapshot. Under this lock, no batch after that mark can be deleted.
		err := db.transact(target.ctx, db.pending.transact, func(file *Tx) error {
			const selectMark = `SELECT coalesce(max(value), 0) FROM source.counters WHERE name = $1`
			mark, err := queryValue[int64](target, selectMark, markCounter)
			if err != nil {
				return err
			}
			const query = `SELECT content FROM pending_records WHERE number > ` + numberOfMark + ` ORDER BY number`
			pending, err = queryJSONColumn[batch](file, query, mark)
			return err
		})
		if err != nil {
			return err
		}
	}

	if err := target.copyAttached(); err != nil {
		return err
	}
	for _, b := range pending {
		head, err := target.Head()
		if err != nil {
			return err
		}
		if _, err := target.appendBatch(head, b); err != nil {
			return err
		}
	}
	return target.dropPendingWork()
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
		// A SQLite database would not look for records in that table.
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
