package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// ErrNotEmpty means that a database has been used, and so cannot be restored into.
var ErrNotEmpty = errors.New("it is not a new, empty database")

// Backup writes one moment of the database to a new SQLite file, while work goes on. The file appears only once it is whole.
func (db *DB) Backup(ctx context.Context, path string) (err error) {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s: %w", path, fs.ErrExist)
	}
	dir, err := os.MkdirTemp(filepath.Dir(path), ".prodsec-backup-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	partial := filepath.Join(dir, "partial.db")
	if db.postgres {
		err = db.withSQLite(ctx, partial, func(file *DB) error { return copyAll(ctx, db, file, nil) })
	} else {
		err = db.reader.use(ctx, func(c *connection) error { return snapshot(ctx, c.conn, partial) })
	}
	if err != nil {
		return wrap("back up", err)
	}
	return os.Rename(partial, path)
}

func (db *DB) withSQLite(ctx context.Context, path string, fn func(*DB) error) error {
	file, err := Open(ctx, path, db.clock)
	if err != nil {
		return err
	}
	return errors.Join(fn(file), file.Close())
}

func snapshot(ctx context.Context, from *sql.Conn, path string) error {
	if err := createPrivate(path); err != nil {
		return err
	}
	if _, err := from.ExecContext(ctx, `VACUUM INTO $1`, path); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// Restore fills a new database from a SQLite file of this release or an earlier one, and adds the record.
// It is all or nothing, and the file is left as it is.
func (db *DB) Restore(ctx context.Context, path string, record AuditRecord) (err error) {
	dir, err := os.MkdirTemp("", "prodsec-restore-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	working := filepath.Join(dir, "working.db") // which can be migrated
	if err := copyFile(ctx, path, working); err != nil {
		return fmt.Errorf("%s cannot be read as a database of prodsec's: %w", path, err)
	}
	return db.withSQLite(ctx, working, func(file *DB) error {
		return copyAll(ctx, file, db, func(tx *Tx) error {
			// What was waiting then may have been done since, and a second try looks for that.
			return errors.Join(tx.exec(`UPDATE jobs SET attempt = attempt + 1 WHERE done_at = 0`), tx.Audit(record))
		})
	})
}

func copyFile(ctx context.Context, from, to string) (err error) {
	if _, err := os.Stat(from); err != nil {
		return err
	}
	file, err := connectSQLite(from, readerOptions)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	conn, err := file.Conn(ctx)
	if err != nil {
		return err
	}
	if _, err = conn.ExecContext(ctx, `SELECT 1 FROM audit LIMIT 1`); err == nil {
		err = snapshot(ctx, conn, to)
	}
	return errors.Join(err, conn.Close())
}
