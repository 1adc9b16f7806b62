package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"prodsec/config"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/upkeep"
)

type backupCommand struct {
	File string `arg:"" help:"A new file. It is a SQLite database, also when the bot's own is PostgreSQL."`
	acting
}

func (c backupCommand) Run(ctx context.Context, w world) error {
	c.gateOnly, c.onlyLooking, c.mustExist = true, true, true
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		path := config.Resolve(w.dir, c.File)
		if _, err := tools.Invoke[upkeep.Backup](ctx, a.gate, upkeep.NoteBackup, upkeep.Backup{Path: path}); err != nil {
			return err
		}
		if err := a.db.Backup(ctx, path); err != nil {
			return err
		}
		w.sayf("Wrote %s. It holds restricted data; keep it as safe as the database.", c.File)
		return nil
	})
}

type restoreCommand struct {
	File string `arg:"" help:"A backup, or the SQLite database of a bot that has been stopped. It is left as it is."`
}

func (restoreCommand) Help() string {
	return "It fills the database that PRODSEC_DB names, which must be new, as in: PRODSEC_DB=postgres://… prodsec restore prodsec.db"
}

// Run does not go through the gate, whose first record would make the database a used one. It adds its record itself.
func (c restoreCommand) Run(ctx context.Context, w world) (err error) {
	settings, err := config.Load(w.dir, w.getenv)
	if err != nil {
		return err
	}
	operator, err := acting{}.caller(settings.Roles)
	if err != nil {
		return err
	}
	path, target := config.Resolve(w.dir, c.File), config.Printable(settings.Database)
	if _, err := os.Stat(path); err != nil {
		return err
	}
	db, err := store.Open(ctx, settings.Database, w.now)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	err = db.Restore(ctx, path, store.AuditRecord{Actor: operator.Person, Door: operator.Door, Tool: "restore", Outcome: store.OutcomeOK})
	if errors.Is(err, store.ErrNotEmpty) {
		return fmt.Errorf("%s has been used, and nothing is ever overwritten; set PRODSEC_DB to a new database, or move this one away", target)
	} else if err == nil {
		w.sayf("Restored %s into %s. Next: prodsec audit verify", c.File, target)
	}
	return err
}

// isAbsent reports whether the database is a file that is not there.
func isAbsent(database string) bool {
	_, err := os.Stat(database)
	return errors.Is(err, fs.ErrNotExist) && !config.IsPostgres(database)
}
