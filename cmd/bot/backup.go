package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"prodsec/config"
	"prodsec/store"
)

// withDatabase is for the commands that work on a database whole, and so not through the gate. They add record themselves.
func withDatabase(ctx context.Context, w world, open func(context.Context, string, func() time.Time) (*store.DB, error), fn func(*store.DB, store.AuditRecord) error) error {
	settings, err := config.Load(w.dir, w.getenv)
	if err != nil {
		return err
	}
	operator, err := acting{}.caller(settings.Roles)
	if err != nil {
		return err
	}
	db, err := open(ctx, settings.Database, w.now)
	if err != nil {
		return err
	}
	return errors.Join(fn(db, store.AuditRecord{Actor: operator.Person, Door: operator.Door, Outcome: store.OutcomeOK}), db.Close())
}

type backupCommand struct {
	File string `arg:"" help:"A new file. It is a SQLite database, also when the bot's own is PostgreSQL."`
}

// Run does not migrate, so that a new release can take the backup that is the way back from it.
func (c backupCommand) Run(ctx context.Context, w world) error {
	return withDatabase(ctx, w, store.OpenAsItIs, func(db *store.DB, record store.AuditRecord) error {
		if err := db.Backup(ctx, config.Resolve(w.dir, c.File)); err != nil {
			return err
		}
		w.sayf("Wrote %s. It holds restricted data; keep it as safe as the database.", c.File)
		if record.Tool, record.Detail = "backup", store.Storable(c.File); db.IsCurrent() {
			return db.Audit(ctx, record)
		}
		return nil
	})
}

type restoreCommand struct {
	File string `arg:"" help:"A backup, or the SQLite database of a bot that has been stopped. It is left as it is."`
}

func (restoreCommand) Help() string {
	return "It fills the database that PRODSEC_DB names, which must be empty, as in: PRODSEC_DB=postgres://… prodsec restore prodsec.db"
}

func (c restoreCommand) Run(ctx context.Context, w world) error {
	path := config.Resolve(w.dir, c.File)
	if _, err := os.Stat(path); err != nil {
		return err
	}
	return withDatabase(ctx, w, store.Open, func(db *store.DB, record store.AuditRecord) error {
		record.Tool, record.Detail = "restore", store.Storable(c.File)
		err := db.Restore(ctx, path, record)
		if errors.Is(err, store.ErrNotEmpty) {
			return errors.New("the database holds data, and that is never overwritten; set PRODSEC_DB to a new one")
		} else if err == nil {
			w.sayf("Restored %s. Next: prodsec audit verify", c.File)
		}
		return err
	})
}

// isAbsent reports whether the database is a file that is not there.
func isAbsent(database string) bool {
	_, err := os.Stat(database)
	return errors.Is(err, fs.ErrNotExist) && !config.IsPostgres(database)
}
