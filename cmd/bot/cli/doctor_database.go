package cli

import (
	"context"
	"errors"

	"prodsec/config"
	"prodsec/store"
	"prodsec/tools/admin"
)

// databaseState is what doctor reads from the database. Only isCurrent is set if it has an earlier schema.
type databaseState struct {
	isCurrent bool
	stats     store.Stats
	// usedFeeds names the OSV feeds that stored SBOMs use.
	usedFeeds []string
}

// checkDatabase also checks the advisories, if it can read them.
func (d *doctor) checkDatabase(ctx context.Context) {
	const name = "Database"
	address := d.config.Database
	state, err := d.readDatabaseState(ctx)
	if err != nil {
		d.add(admin.Failed(name, err, databaseFix(address, err)))
		return
	}

	detail := config.Printable(address)
	if !state.isCurrent {
		d.add(admin.Passed(name, detail+", from an earlier release; any command but this and backup will migrate it"))
		return
	}
	d.add(admin.Passed(name, detail), d.advisoriesCheck(state))
}

// readDatabaseState does not migrate the database.
func (d *doctor) readDatabaseState(ctx context.Context) (_ databaseState, err error) {
	db, err := store.OpenWithoutMigrating(ctx, d.config.Database, d.env.Now)
	if err != nil {
		return databaseState{}, err
	}
	defer func() { err = errors.Join(err, db.Close()) }()

	if err := db.CheckHealth(ctx); err != nil {
		return databaseState{}, err
	}
	if !db.IsCurrent() {
		return databaseState{isCurrent: false}, nil
	}
	return store.ReadValue(ctx, db, readCurrentState)
}

func readCurrentState(tx *store.Tx) (databaseState, error) {
	stats, err := tx.Stats()
	if err != nil {
		return databaseState{}, err
	}
	usedFeeds, _, err := tx.FeedsInUse(0)
	if err != nil {
		return databaseState{}, err
	}
	return databaseState{isCurrent: true, stats: stats, usedFeeds: usedFeeds}, nil
}

// databaseFix says what to do about an error from the database.
func databaseFix(address string, err error) string {
	switch {
	case errors.Is(err, store.ErrNotSetUp):
		return "run prodsec init or prodsec restore, or correct PRODSEC_DB"
	case errors.Is(err, store.ErrNewer):
		return "upgrade prodsec, or restore a backup from before the upgrade into a new database"
	case config.IsPostgres(address):
		return "check PRODSEC_DB, that the server is up, and that its user may create tables"
	}
	return "check its owner, its folder's permissions and the disk's free space; if it is damaged, use prodsec restore"
}
