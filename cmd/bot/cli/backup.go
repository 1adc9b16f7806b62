package cli

import (
	"context"
	"errors"
	"os"

	"prodsec/store"
)

type backupCommand struct {
	File string `arg:"" help:"A new file. It is a SQLite database, also when the bot's own is PostgreSQL."`
}

// Run does not migrate the database. A new release can thus take a backup that the old release can still use.
func (c backupCommand) Run(ctx context.Context, env Environment) (err error) {
	cfg, err := env.loadConfig()
	if err != nil {
		return err
	}
	db, err := store.OpenWithoutMigrating(ctx, cfg.Database, env.Now)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	if err := db.Backup(ctx, env.path(c.File)); err != nil {
		return err
	}
	env.statusf("Wrote %s. It holds restricted data; keep it as safe as the database.", c.File)

	if !db.IsCurrent() {
		return nil
	}
	return db.Audit(ctx, auditRecordFor("backup", c.File))
}

type restoreCommand struct {
	File string `arg:"" help:"A backup, or the SQLite database of a bot that has been stopped. It is left as it is."`
}

func (restoreCommand) Help() string {
	return "It fills the database that PRODSEC_DB names, which must be empty, as in: " +
		"PRODSEC_DB=postgres://… prodsec restore prodsec.db"
}

func (c restoreCommand) Run(ctx context.Context, env Environment) error {
	path := env.path(c.File)
	if _, err := os.Stat(path); err != nil {
		return err
	}
	cfg, err := env.loadConfig()
	if err != nil {
		return err
	}

	err = store.Restore(ctx, cfg.Database, path, env.Now, auditRecordFor("restore", c.File))
	if errors.Is(err, store.ErrNotEmpty) {
		return errors.New("the database holds data, and that is never overwritten; set PRODSEC_DB to a new one")
	}
	if err != nil {
		return err
	}
	env.statusf("Restored %s. Next: prodsec audit verify", c.File)
	return nil
}

// auditRecordFor is for backup and restore. They work on the whole database, so the gate does not audit them.
func auditRecordFor(command, file string) store.AuditRecord {
	operator := localOperator()
	return store.AuditRecord{
		Actor:   operator.Person,
		Door:    operator.Door,
		Outcome: store.OutcomeOK,
		Tool:    command,
		Detail:  store.Storable(file),
	}
}
