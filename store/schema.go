package store

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
)

var (
	// ErrNewer is returned when a later release has changed the database's schema.
	ErrNewer = errors.New("a newer release of prodsec wrote it")
	// ErrNotSetUp is returned when the database does not exist, or has none of prodsec's tables.
	ErrNotSetUp = errors.New("it has not been set up")
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrationFiles are numbered from 1, with no gap. The pattern is well formed, so Glob cannot fail.
var migrationFiles, _ = fs.Glob(migrations, "migrations/*.sql")

var currentSchema = int64(len(migrationFiles))

// IsCurrent reports whether the database has this release's schema.
func (db *DB) IsCurrent() bool { return db.schema == currentSchema }

// checkSetUp reads the schema's number, and returns [ErrNotSetUp] if there is none.
func (db *DB) checkSetUp(ctx context.Context) error {
	if err := db.readSchema(ctx); err != nil {
		return err
	}
	if db.schema == 0 {
		return ErrNotSetUp
	}
	return nil
}

// readSchema sets db.schema. It uses a reader, because just connecting the writer can change a SQLite file.
func (db *DB) readSchema(ctx context.Context) error {
	return db.Read(ctx, func(tx *Tx) error {
		schema, err := tx.schema()
		if err != nil {
			return err
		}
		db.schema = schema
		if schema == 0 {
			return nil
		}

		interrupted, err := tx.hasCounter(restoringCounter)
		if err != nil {
			return err
		}
		if interrupted {
			return ErrRestoring
		}
		return nil
	})
}

// schema returns the number of the last migration, which is 0 if the database has not been set up.
func (tx *Tx) schema() (int64, error) {
	setUp, err := tx.hasTable("goose_db_version")
	if err != nil {
		return 0, err
	}
	if !setUp {
		return 0, nil
	}

	schema, err := queryValue[int64](tx, `SELECT coalesce(max(version_id), 0) FROM goose_db_version`)
	if err != nil {
		return 0, err
	}
	if err := checkKnown(schema); err != nil {
		return 0, err
	}
	return schema, nil
}

func (tx *Tx) hasTable(name string) (bool, error) {
	query := `SELECT EXISTS (SELECT 1 FROM sqlite_master WHERE name = $1)`
	if tx.db.postgres {
		query = `SELECT EXISTS (SELECT 1 FROM pg_class WHERE relname = $1 AND pg_table_is_visible(oid))`
	}
	return queryValue[bool](tx, query, name)
}

func checkKnown(schema int64) error {
	if schema > currentSchema {
		return fmt.Errorf("%w (schema %d; this one knows %d)", ErrNewer, schema, currentSchema)
	}
	return nil
}
