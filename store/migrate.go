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

// ErrNewer means that a later release has changed the database's schema.
var ErrNewer = errors.New("a newer release of prodsec wrote it")

func (db *DB) migrate(ctx context.Context) error {
	provider, err := db.migrator()
	if err != nil {
		return err
	}
	sources := provider.ListSources()
	known := sources[len(sources)-1].Version
	// Even to connect the writer could change a file. A database with no such table is a new one.
	var stored int64
	_ = db.Read(ctx, func(tx *Tx) error { return tx.one(`SELECT max(version_id) FROM goose_db_version`, nil, &stored) })
	if stored != known {
		err = db.alone(ctx, func() (err error) {
			if stored < known {
				stored, _, err = provider.GetVersions(ctx)
			}
			if err == nil && stored > known {
				return fmt.Errorf("%w (schema %d; this one knows %d)", ErrNewer, stored, known)
			} else if err == nil {
				_, err = provider.Up(ctx)
			}
			return err
		})
	}
	if err != nil {
		return err
	}
	return errors.Join(db.finishMigration(ctx, "unchained", (*Tx).chainEarlierRecords), db.finishMigration(ctx, "unshelved", (*Tx).shelveEarlierEvidence))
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
