package store

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"prodsec/config"
)

var (
	// ErrNotEmpty is returned when the target of a restore holds someone's work.
	ErrNotEmpty = errors.New("it is not an empty database")
	// ErrRestoring is returned when a restore into the database has begun and has not finished.
	ErrRestoring = errors.New("a restore into it is under way or was killed; wait for it, or run prodsec restore again")
)

// restoringCounter is in the counters table while the database is the target of a restore.
const restoringCounter = "restoring"

// Restore fills the database at address, which must be new or empty, from a SQLite file of this release or an
// earlier one, and adds the record. It is all or nothing, and the file is left as it is. If the process is
// killed, a new database has not been set up, and an empty one fails to open with [ErrRestoring].
func Restore(ctx context.Context, address, path string, clock func() time.Time, record AuditRecord) (err error) {
	if err := checkNoStrayRecords(ctx, address); err != nil {
		return err
	}
	isNewFile := !config.IsPostgres(address) && !exists(address) && !hasJournal(address)
	if isNewFile {
		return restoreNewFile(ctx, address, path, clock, record)
	}

	db, err := connect(address, clock)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	return db.restore(ctx, path, record)
}

func restoreNewFile(ctx context.Context, target, path string, clock func() time.Time, record AuditRecord) (err error) {
	backup, err := readBackup(ctx, path, filepath.Dir(target), clock, record)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, backup.close()) }()
	return backup.publish(ctx, target)
}

// restore fills a database that exists already. The database is marked until that has succeeded or failed.
func (db *DB) restore(ctx context.Context, path string, record AuditRecord) error {
	tables, err := currentTables(ctx)
	if err != nil {
		return err
	}
	marked := false
	err = db.Write(ctx, func(tx *Tx) error {
		marked, err = tx.markRestoring(tables)
		return err
	})
	if err != nil {
		return err
	}

	err = db.fillFrom(ctx, path, tables, record)
	if err != nil && marked {
		unmarkErr := db.Write(context.WithoutCancel(ctx), (*Tx).unmarkRestoring)
		return errors.Join(err, unmarkErr)
	}
	return err
}

// fillFrom sets the database up and copies the backup's rows, in one transaction.
// That also removes the restoring mark, since the counters are replaced.
func (db *DB) fillFrom(ctx context.Context, path string, tables []table, record AuditRecord) (err error) {
	dir := os.TempDir()
	if !db.postgres {
		dir = filepath.Dir(db.path)
	}
	backup, err := readBackup(ctx, path, dir, db.clock, record)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, backup.close()) }()

	return db.Write(ctx, func(target *Tx) error {
		if err := target.checkEmpty(tables); err != nil {
			return err
		}
		if err := target.dropStandings(); err != nil {
			return err
		}
		return backup.Read(ctx, func(source *Tx) error { return replaceRows(source, target, tables) })
	})
}

// markRestoring marks a database that is set up but empty, so that nobody takes it for the restored one.
// It reports false for a database that has not been set up, which needs no mark.
func (tx *Tx) markRestoring(tables []table) (bool, error) {
	schema, err := tx.schema()
	if err != nil {
		return false, err
	}
	if schema == 0 {
		return false, nil
	}
	if err := tx.checkEmpty(tables); err != nil {
		return false, err
	}

	const mark = `INSERT INTO counters (name, value) VALUES ($1, 1) ON CONFLICT DO NOTHING`
	if err := tx.exec(mark, restoringCounter); err != nil {
		return false, err
	}
	return true, nil
}

func (tx *Tx) unmarkRestoring() error {
	return tx.exec(`DELETE FROM counters WHERE name = $1`, restoringCounter)
}

// incidentalTables may have rows in an empty database: init, or a question, adds them.
var incidentalTables = []string{
	"audit", "counters", "digests", "pending_records", "policies", "policy_terms", "schedules", "turns",
}

// checkEmpty brings the schema up to date, and returns [ErrNotEmpty] if the database holds someone's work.
func (tx *Tx) checkEmpty(tables []table) error {
	if err := tx.migrate(); err != nil {
		return err
	}
	return Together(tx, tables, func(t table) error {
		if slices.Contains(incidentalTables, t.name) {
			return nil
		}
		used, err := queryValue[bool](tx, `SELECT EXISTS (SELECT 1 FROM `+t.name+`)`)
		if err != nil {
			return err
		}
		if used {
			return ErrNotEmpty
		}
		return nil
	})
}

// currentTables lists the tables of this release's schema. A PostgreSQL database may also have other programs' tables.
func currentTables(ctx context.Context) ([]table, error) {
	db, err := openSingle(ctx, "tables", "mode=memory", time.Now)
	if err != nil {
		return nil, err
	}
	defer func() { _ = db.Close() }() // it is only in memory

	var tables []table
	err = db.Write(ctx, func(tx *Tx) error {
		tables, err = tx.createTables(currentSchema)
		return err
	})
	if err != nil {
		return nil, err
	}
	return tables, nil
}

// readBackup copies the file to a scratch database on dir's disk, migrates the copy, and adds the record.
func readBackup(ctx context.Context, path, dir string, clock func() time.Time, record AuditRecord) (*scratch, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, err
	}
	s, err := newScratch(ctx, dir, clock)
	if err != nil {
		return nil, err
	}
	if err := s.loadBackup(ctx, resolved, record); err != nil {
		return nil, errors.Join(fmt.Errorf("%s cannot be read as a database of prodsec's: %w", path, err), s.close())
	}
	return s, nil
}

func (s *scratch) loadBackup(ctx context.Context, path string, record AuditRecord) error {
	err := s.writer.use(ctx, func(c *connection) error { return c.run(ctx, `PRAGMA foreign_keys = ON`) })
	if err != nil {
		return err
	}

	return s.load(ctx, sqliteURI(path, untouchedOptions(path)), func(tx *Tx) error {
		if err := tx.copyAttached(); err != nil {
			return err
		}
		if err := tx.migrate(); err != nil {
			return err
		}
		if err := tx.copyPendingFile(ctx, path); err != nil {
			return fmt.Errorf("copy pending records: %w", err)
		}
		return tx.Audit(record)
	})
}

// untouchedOptions are for reading a SQLite file that is to be left as it is.
func untouchedOptions(path string) string {
	if hasJournal(path) {
		return "mode=ro"
	}
	return "mode=ro&immutable=1" // nothing has it open, and an ordinary reader would leave files beside it
}

// hasJournal reports whether there is a journal beside path that SQLite would apply to the database there.
func hasJournal(path string) bool {
	return exists(path+"-wal") || exists(path+"-journal")
}
