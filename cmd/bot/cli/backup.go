package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"prodsec/config"
	"prodsec/store"
)

// wholeDatabase is for the commands that work on a database whole, and so not through the gate.
// It gives the database's address, and the record that the command adds itself.
func wholeDatabase(w World, command, file string) (address string, record store.AuditRecord, err error) {
	settings, err := config.Load(w.Dir, w.Getenv)
	if err != nil {
		return "", record, err
	}
	operator, err := acting{}.caller(settings.Roles)
	record = store.AuditRecord{Actor: operator.Person, Door: operator.Door, Outcome: store.OutcomeOK, Tool: command, Detail: store.Storable(file)}
	return settings.Database, record, err
}

type backupCommand struct {
	File string `arg:"" help:"A new file. It is a SQLite database, also when the bot's own is PostgreSQL."`
}

// Run does not migrate, so that a new release can take the backup that is the way back from it.
func (c backupCommand) Run(ctx context.Context, w World) (err error) {
	address, record, err := wholeDatabase(w, "backup", c.File)
	if err != nil {
		return err
	}
	db, err := store.OpenAsItIs(ctx, address, w.Now)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()
	if err := db.Backup(ctx, config.Resolve(w.Dir, c.File)); err != nil {
		return err
	}
	w.sayf("Wrote %s. It holds restricted data; keep it as safe as the database.", c.File)
	if !db.IsCurrent() {
		return nil
	}
	return db.Audit(ctx, record)
}

type restoreCommand struct {
	File string `arg:"" help:"A backup, or the SQLite database of a bot that has been stopped. It is left as it is."`
}

func (restoreCommand) Help() string {
	return "It fills the database that PRODSEC_DB names, which must be empty, as in: PRODSEC_DB=postgres://… prodsec restore prodsec.db"
}

func (c restoreCommand) Run(ctx context.Context, w World) error {
	path := config.Resolve(w.Dir, c.File)
	if _, err := os.Stat(path); err != nil {
		return err
	}
	address, record, err := wholeDatabase(w, "restore", c.File)
	if err != nil {
		return err
	}
	err = store.Restore(ctx, address, path, w.Now, record)
	if errors.Is(err, store.ErrNotEmpty) {
		return errors.New("the database holds data, and that is never overwritten; set PRODSEC_DB to a new one")
	}
	if err != nil {
		return err
	}
	w.sayf("Restored %s. Next: prodsec audit verify", c.File)
	return nil
}

// checkExists fails unless the database has been set up. A file with nothing in it, or a server with no tables, has not.
func checkExists(ctx context.Context, w World, address string) error {
	db, err := store.OpenAsItIs(ctx, address, w.Now)
	if errors.Is(err, store.ErrNotSetUp) {
		return fmt.Errorf("there is no database at %s", config.Printable(address))
	}
	if err != nil {
		return err
	}
	return db.Close()
}

// isAbsent reports whether the database is a file that is not there.
func isAbsent(database string) bool {
	_, err := os.Stat(database)
	return errors.Is(err, fs.ErrNotExist) && !config.IsPostgres(database)
}
