package store

import (
	"context"
	"fmt"
	"time"
)

// migrationTimeout is how long a migration may take, and so how long to wait for another process's.
const migrationTimeout = 30 * time.Minute

// A migrationStep is the part of a migration that SQL cannot do.
// The migration asks for it by adding a row to counters:
//
//	INSERT INTO counters (name, value) VALUES ('unchained', 1);
type migrationStep struct {
	counter string
	run     func(*Tx) error
}

// migrationSteps run in this order, after all the SQL, so they see the current schema.
var migrationSteps = []migrationStep{
	{"unchained", (*Tx).chainEarlierRecords},
	{"unshelved", (*Tx).indexEarlierEvidence},
	{"unscoped", (*Tx).scopeEarlierSBOMs},
	{"misflagged", (*Tx).rescanFlaggedSBOMs},
	{"unread", (*Tx).queueEarlierFiles},
	{"renamed", (*Tx).parseEarlierRenames},
	{"long_keys", (*Tx).shortenMatchKeys},
	{"uncounted", (*Tx).noteFirstBacklogs},
	{"unindexed_names", (*Tx).noteAllNames},
}

// migrate brings the database up to date in one write transaction. If several processes start
// together, one migrates and the others wait. A process that is killed has changed nothing.
func (db *DB) migrate(ctx context.Context) error {
	if err := db.readSchema(ctx); err != nil && !needsRollback(err) {
		return err
	}
	if db.IsCurrent() {
		due, err := ReadValue(ctx, db, (*Tx).hasStepDue)
		if err != nil {
			return err
		}
		if !due {
			return nil
		}
	}

	db.reader.endFinishedReads(ctx) // they hold locks on the tables that they have read
	err := retryWhileLocked(ctx, migrationTimeout, func() error { return db.Write(ctx, (*Tx).migrate) })
	if err != nil {
		return err
	}
	db.schema = currentSchema
	return nil
}

func (tx *Tx) hasStepDue() (bool, error) {
	var counters []string
	for _, step := range migrationSteps {
		counters = append(counters, step.counter)
	}
	query := `SELECT EXISTS (SELECT 1 FROM counters WHERE ` + tx.isOneOf("name", "$1") + `)`
	return queryValue[bool](tx, query, tx.asList(counters))
}

// migrate runs the migrations that are due, and then the steps that they ask for.
func (tx *Tx) migrate() error {
	if err := tx.lockJobs(); err != nil {
		return err
	}
	if err := tx.migrateTo(currentSchema); err != nil {
		return err
	}
	for _, step := range migrationSteps {
		due, err := tx.change(`DELETE FROM counters WHERE name = $1`, step.counter)
		if err != nil {
			return err
		}
		if !due {
			continue
		}
		if err := step.run(tx); err != nil {
			return fmt.Errorf("migrate what is %s: %w", step.counter, err)
		}
	}
	return nil
}

// migrateTo runs the migrations up to target, without their steps.
func (tx *Tx) migrateTo(target int64) error {
	schema, err := tx.schema()
	if err != nil {
		return err
	}
	// Every release looks for the table under this name.
	const createVersionTable = `
		CREATE TABLE IF NOT EXISTS goose_db_version (version_id BIGINT NOT NULL, is_applied BOOLEAN NOT NULL)`
	if err := tx.exec(createVersionTable); err != nil {
		return err
	}

	if schema < target {
		if err := tx.dropStandings(); err != nil {
			return err
		}
	}
	for next := schema + 1; next <= target; next++ {
		if err := tx.runMigration(next); err != nil {
			return fmt.Errorf("migrate to schema %d: %w", next, err)
		}
	}
	return nil
}

func (tx *Tx) runMigration(number int64) error {
	script, err := migrations.ReadFile(migrationFiles[number-1])
	if err != nil {
		return err
	}
	if err := tx.connection.runWithin(tx.ctx, migrationTimeout, string(script)); err != nil {
		return err
	}
	if tx.db.postgres {
		if err := tx.collateByBytes(); err != nil {
			return fmt.Errorf("set collations: %w", err)
		}
	}
	return tx.exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES ($1, TRUE)`, number)
}
