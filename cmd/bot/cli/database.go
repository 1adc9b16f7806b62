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

// openDatabase opens and migrates the database. The options say what to do if there is none.
func openDatabase(ctx context.Context, env Environment, address string, opts options) (*store.DB, error) {
	if opts.requireDatabase {
		if err := checkDatabaseExists(ctx, env, address); err != nil {
			return nil, err
		}
	}
	if !opts.expectNewDatabase && isMissingFile(address) {
		env.statusf("There is no database at %s, so a new, empty one is being made.", address)
	}
	return store.Open(ctx, address, env.Now)
}

// checkDatabaseExists also fails for an empty file, and for a server with no tables.
func checkDatabaseExists(ctx context.Context, env Environment, address string) error {
	db, err := store.OpenWithoutMigrating(ctx, address, env.Now)
	if errors.Is(err, store.ErrNotSetUp) {
		return fmt.Errorf("there is no database at %s", config.Printable(address))
	}
	if err != nil {
		return err
	}
	return db.Close()
}

// isMissingFile reports whether the address names a SQLite file that does not exist.
func isMissingFile(address string) bool {
	if config.IsPostgres(address) {
		return false
	}
	_, err := os.Stat(address)
	return errors.Is(err, fs.ErrNotExist)
}
