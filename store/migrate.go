package store

import (
	"bytes"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"testing/fstest"

	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

var (
	// ErrNewer means that a later release has changed the database's schema.
	ErrNewer = errors.New("a newer release of prodsec wrote it")
	// ErrNotSetUp means that there is no such database, or nothing of prodsec's in it.
	ErrNotSetUp = errors.New("it has not been set up")
)

// currentSchema relies on the migrations being numbered from 1, with no gap.
var currentSchema = func() int64 {
	files, _ := migrations.ReadDir("migrations") // what is embedded can always be read
	return int64(len(files))
}()

// IsCurrent reports whether the database has this release's schema.
func (db *DB) IsCurrent() bool { return db.schema == currentSchema }

// readSchema uses only a reader, since even to connect the writer could change a file.
func (db *DB) readSchema(ctx context.Context) error {
	hasVersions := `SELECT EXISTS (SELECT 1 FROM sqlite_master WHERE name = 'goose_db_version')`
	if db.postgres {
		hasVersions = `SELECT to_regclass('goose_db_version') IS NOT NULL`
	}
	return db.Read(ctx, func(tx *Tx) error {
		var setUp bool
		err := tx.one(hasVersions, nil, &setUp)
		if err == nil && setUp {
			err = tx.one(`SELECT coalesce(max(version_id), 0) FROM goose_db_version`, nil, &db.schema)
		}
		if err == nil && db.schema > currentSchema {
			return fmt.Errorf("%w (schema %d; this one knows %d)", ErrNewer, db.schema, currentSchema)
		}
		return err
	})
}

func (db *DB) migrate(ctx context.Context) error {
	err := db.readSchema(ctx)
	if err == nil && !db.IsCurrent() {
		err = db.alone(ctx, func() error { return db.migrateTo(ctx, currentSchema) })
	}
	if err != nil {
		return err
	}
	return errors.Join(db.finishMigration(ctx, "unchained", (*Tx).chainEarlierRecords), db.finishMigration(ctx, "unshelved", (*Tx).shelveEarlierEvidence))
}

func (db *DB) migrateTo(ctx context.Context, schema int64) error {
	provider, err := db.migrator()
	if err == nil {
		_, err = provider.UpTo(ctx, schema)
	}
	if err != nil {
		return err
	}
	return db.readSchema(ctx)
}

func (db *DB) migrator() (*goose.Provider, error) {
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return nil, err
	}
	if !db.postgres {
		return goose.NewProvider(goose.DialectSQLite3, db.writer.db, files)
	}
	// Text must sort by its bytes, as in SQLite, whatever the server's locale.
	collated := fstest.MapFS{}
	names, err := fs.Glob(files, "*.sql")
	for _, name := range names {
		text, readErr := fs.ReadFile(files, name)
		collated[name], err = &fstest.MapFile{Data: bytes.ReplaceAll(text, []byte(" TEXT"), []byte(` TEXT COLLATE "C"`))}, errors.Join(err, readErr)
	}
	if err != nil {
		return nil, err
	}
	return goose.NewProvider(goose.DialectPostgres, db.writer.db, collated)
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
