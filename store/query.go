package store

import (
	"fmt"
	"strings"
	"time"
)

// Timeouts for one round trip to PostgreSQL. SQLite's statements have none.
const (
	// statementTimeout is for a statement that returns at most one row. It is longer than the wait for the write lock.
	statementTimeout = 2 * time.Minute
	// scanTimeout is long enough to read the whole audit log.
	scanTimeout = time.Hour
)

// submit hands a statement to the connection, which may queue it.
func (tx *Tx) submit(s *statement, args []any) error {
	if err := tx.ctx.Err(); err != nil {
		return err
	}
	if err := tx.meter.count(statementCost); err != nil {
		return err
	}
	return tx.connection.submit(tx.ctx, s, args)
}

// execute runs a statement, after those that are queued, and waits for its outcome.
func (tx *Tx) execute(s *statement, args []any) error {
	if err := tx.submit(s, args); err != nil {
		return err
	}
	if err := tx.await(); err != nil {
		return err
	}
	return s.err
}

// change runs a statement and reports whether it changed a row.
func (tx *Tx) change(query string, args ...any) (bool, error) {
	s := &statement{sql: query}
	if err := tx.execute(s, args); err != nil {
		return false, err
	}
	return s.changed, nil
}

// exec runs a statement. On PostgreSQL it costs no round trip: the statement goes with the next query, or with the
// commit. If it fails, so does that, and everything else in the transaction.
func (tx *Tx) exec(query string, args ...any) error {
	return tx.submit(&statement{sql: query}, args)
}

// one scans a single row into columns, or returns [ErrNotFound].
func (tx *Tx) one(query string, args []any, columns ...any) error {
	found := false
	if err := tx.execute(oneRow(query, columns, &found), args); err != nil {
		return err
	}
	if !found {
		return ErrNotFound
	}
	return nil
}

// each scans each row into columns and then calls visit, which must not use the transaction.
func (tx *Tx) each(query string, args, columns []any, visit func()) error {
	return tx.tryEach(query, args, columns, func() error {
		visit()
		return nil
	})
}

// tryEach is like each, but stops at the first error that visit returns.
func (tx *Tx) tryEach(query string, args, columns []any, visit func() error) error {
	metered := func() error {
		if err := tx.meter.count(len(columns)); err != nil {
			return err
		}
		return visit()
	}
	return tx.execute(&statement{sql: query, timeout: scanTimeout, columns: columns, visit: metered}, args)
}

// queryValue returns the only column of a single row, or [ErrNotFound].
func queryValue[T any](tx *Tx, query string, args ...any) (T, error) {
	var value T
	if err := tx.one(query, args, &value); err != nil {
		var zero T
		return zero, err
	}
	return value, nil
}

// queryRows returns a T for each row. columns says where in a T each column goes.
func queryRows[T any](tx *Tx, columns func(*T) []any, query string, args ...any) ([]T, error) {
	var (
		all []T
		row T
	)
	if err := tx.each(query, args, columns(&row), func() { all = append(all, row) }); err != nil {
		return nil, err
	}
	return all, nil
}

// queryColumn returns the only column of each row.
func queryColumn[T any](tx *Tx, query string, args ...any) ([]T, error) {
	return queryRows(tx, func(value *T) []any { return list(value) }, query, args...)
}

// queryJSONColumn is [queryColumn] for a column that holds JSON.
func queryJSONColumn[T any](tx *Tx, query string, args ...any) ([]T, error) {
	return queryRows(tx, func(value *T) []any { return list(asJSON(value)) }, query, args...)
}

// list makes a list of a query's arguments, or of the destinations of its columns.
func list(values ...any) []any { return values }

// placeholders returns n placeholders in brackets. For example, placeholders(2, 3) is "($3, $4, $5)".
func placeholders(after, n int) string {
	numbered := make([]string, n)
	for i := range numbered {
		numbered[i] = fmt.Sprint("$", after+i+1)
	}
	return "(" + strings.Join(numbered, ", ") + ")"
}

// likeEscaper escapes text for use in a LIKE pattern that has ESCAPE '\'.
var likeEscaper = strings.NewReplacer(`\`, `\\`, `%`, `\%`, `_`, `\_`)
