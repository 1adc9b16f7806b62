package store

import (
	"fmt"
	"strings"
)

// How many rows one INSERT takes. Each database was fastest with about this many.
const (
	rowsPerInsertSQLite   = 16
	rowsPerInsertPostgres = 100
)

// An inserter puts rows in one table, many to a statement. After an error it does nothing, and finish returns that.
type inserter struct {
	tx *Tx
	// into is the table and its columns, and onConflict is what follows the values.
	into, onConflict string
	rowsPerInsert    int

	width  int    // the number of columns
	values []any  // those of the rows that have not been sent
	full   string // the statement for rowsPerInsert rows, once it has been needed
	err    error
}

// insertInto begins to add rows to a table, given as "labels (name, value)". If onConflict updates, no two of the rows
// may have the same key.
func (tx *Tx) insertInto(into, onConflict string) *inserter {
	in := &inserter{tx: tx, into: into, onConflict: onConflict, rowsPerInsert: rowsPerInsertSQLite}
	if tx.db.postgres {
		in.rowsPerInsert = rowsPerInsertPostgres
	}
	return in
}

// add adds a row. What its values point to must not change before finish.
func (in *inserter) add(values ...any) {
	if in.err != nil {
		return
	}
	in.width = len(values)
	in.values = append(in.values, values...)
	if len(in.values) < in.rowsPerInsert*in.width {
		return
	}
	if in.full == "" {
		in.full = in.statement(in.rowsPerInsert)
	}
	in.err = in.tx.exec(in.full, in.values...)
	in.values = in.values[:0]
}

// finish sends the last rows one by one, so that the statement is prepared in only two forms.
func (in *inserter) finish() error {
	if in.err != nil || len(in.values) == 0 {
		return in.err
	}
	single := in.statement(1)
	for first := 0; first < len(in.values); first += in.width {
		if err := in.tx.exec(single, in.values[first:first+in.width]...); err != nil {
			return err
		}
	}
	return nil
}

func (in *inserter) statement(rows int) string {
	values := make([]string, rows)
	for i := range values {
		values[i] = in.placeholders(i)
	}
	return `INSERT INTO ` + in.into + ` VALUES ` + strings.Join(values, ", ") + ` ` + in.onConflict
}

func (in *inserter) placeholders(row int) string {
	if in.tx.db.postgres {
		return placeholders(row*in.width, in.width)
	}
	return "(?" + strings.Repeat(", ?", in.width-1) + ")" // SQLite would search for each $n on every run
}

// manyRows is the number of new rows from which PostgreSQL's plans for a table may no longer fit it.
const manyRows = 1000

// replan brings PostgreSQL's statistics up to date, for those of the tables that the added rows may have outdated.
// That also drops the plans that any session has kept for them. A plan made for a small table reads all of it.
func (tx *Tx) replan(added int, tables ...string) error {
	if !tx.db.postgres || added < manyRows {
		return nil
	}
	if tx.replanned == nil {
		tx.replanned = map[string]int{}
	}
	// Autovacuum also takes a tenth as its sign, but it may not come for a minute, and sees no uncommitted row.
	const isOutdated = `SELECT reltuples < 10 * CAST($2 AS BIGINT) FROM pg_class WHERE oid = to_regclass($1)`
	err := Together(tx, tables, func(table string) error {
		if added <= tx.replanned[table] { // plans that fit the first batch of a write fit the others
			return nil
		}
		tx.replanned[table] = added
		outdated, err := queryValue[bool](tx, isOutdated, table, added)
		if err != nil || !outdated {
			return err
		}
		return tx.exec(`ANALYZE (SKIP_LOCKED) ` + table)
	})
	if err != nil {
		return fmt.Errorf("update statistics: %w", err)
	}
	return nil
}
