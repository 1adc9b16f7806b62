package store

import (
	"context"
	"fmt"
	"maps"
	"time"

	"prodsec/rules/document"
)

// A Tx is a transaction. Its methods take no context. They fail once the context that began it has ended.
type Tx struct {
	// Now is the time at which the transaction began.
	Now time.Time

	db         *DB
	connection *connection
	ctx        context.Context
	enqueued   []string         // the kinds of the jobs that it has added
	seals      map[Seal]string  // the seals of its next audit record
	reading    document.Reading // set by [Tx.PreloadDocument]
	meter      *meter           // set by [DB.ReadInTurn]
	unindexed  unindexed        // set by [Tx.noteNames]
	replanned  map[string]int   // by table, the most added rows that [Tx.replan] has been told of
	isRead     bool             // set by [DB.Read]
	known      known
	hasFolded  bool // whether it may have moved the mark of the pending records
	stepState
}

// wakeWorkers tells this process's workers about the jobs that the transaction has added.
func (tx *Tx) wakeWorkers() {
	for _, kind := range tx.enqueued {
		tx.db.wake(kind)
	}
}

// DryRun runs fn and then undoes whatever it changed. After an error, the
// transaction must not be committed.
func (tx *Tx) DryRun(fn func() error) error {
	if err := tx.exec(`SAVEPOINT rehearsal`); err != nil {
		return fmt.Errorf("begin rehearsal: %w", err)
	}
	seals, unindexed := maps.Clone(tx.seals), tx.unindexed
	if err := fn(); err != nil {
		return err
	}

	tx.seals, tx.unindexed = seals, unindexed
	if err := tx.exec(`ROLLBACK TO SAVEPOINT rehearsal`); err != nil {
		return fmt.Errorf("undo rehearsal: %w", err)
	}
	return nil
}

// nextNumber returns the next number of a series. The first is 1.
func (tx *Tx) nextNumber(series string) (int, error) { return tx.nextNumbers(series, 1) }

// nextNumbers takes the next n numbers of a series, and returns the first of them.
func (tx *Tx) nextNumbers(series string, n int) (int, error) {
	// On SQLite, two statements are faster than one with RETURNING.
	const increment = `
		INSERT INTO counters (name, value) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET value = counters.value + $2`
	if err := tx.exec(increment, series, n); err != nil {
		return 0, fmt.Errorf("number the next %s: %w", series, err)
	}
	number, err := queryValue[int](tx, `SELECT value FROM counters WHERE name = $1`, series)
	if err != nil {
		return 0, fmt.Errorf("number the next %s: %w", series, err)
	}
	return number - n + 1, nil
}

// nextID returns the next id of a series, such as ASM-007, and its number.
func (tx *Tx) nextID(series string) (id string, number int, err error) {
	number, err = tx.nextNumber(series)
	if err != nil {
		return "", 0, err
	}
	return formatID(series, number), number, nil
}

func formatID(series string, number int) string { return fmt.Sprintf("%s-%03d", series, number) }

func (tx *Tx) hasCounter(name string) (bool, error) {
	return queryValue[bool](tx, `SELECT EXISTS (SELECT 1 FROM counters WHERE name = $1)`, name)
}
