package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"
)

// Timeouts for one statement on PostgreSQL. SQLite's statements have none.
const (
	// statementTimeout is for a statement that returns at most one row. It is longer than the wait for the write lock.
	statementTimeout = 2 * time.Minute
	// scanTimeout is long enough to read the whole audit log.
	scanTimeout = time.Hour
)

// prepare returns the connection's prepared statement for query. ctx is the statement's own context.
func (tx *Tx) prepare(ctx context.Context, query string) (*sql.Stmt, error) {
	if err := tx.ctx.Err(); err != nil {
		return nil, err
	}
	if err := tx.meter.count(statementCost); err != nil {
		return nil, err
	}
	return tx.connection.prepare(ctx, query)
}

// change runs a statement and reports whether it changed a row.
func (tx *Tx) change(query string, args ...any) (bool, error) {
	ctx, cancel := tx.connection.withTimeout(tx.ctx, statementTimeout)
	defer cancel()
	stmt, err := tx.prepare(ctx, query)
	if err != nil {
		return false, err
	}

	result, err := stmt.ExecContext(ctx, tx.storable(args)...)
	if err != nil {
		return false, err
	}
	changed, err := result.RowsAffected()
	if err != nil {
		return false, err
	}
	return changed > 0, nil
}

// exec runs a statement.
func (tx *Tx) exec(query string, args ...any) error {
	_, err := tx.change(query, args...)
	return err
}

// one scans a single row into columns, or returns [ErrNotFound].
func (tx *Tx) one(query string, args []any, columns ...any) error {
	ctx, cancel := tx.connection.withTimeout(tx.ctx, statementTimeout)
	defer cancel()
	stmt, err := tx.prepare(ctx, query)
	if err != nil {
		return err
	}

	err = stmt.QueryRowContext(ctx, tx.storable(args)...).Scan(columns...)
	if errors.Is(err, sql.ErrNoRows) {
		return ErrNotFound
	}
	return err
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
	ctx, cancel := tx.connection.withTimeout(tx.ctx, scanTimeout)
	defer cancel()
	stmt, err := tx.prepare(ctx, query)
	if err != nil {
		return err
	}

	rows, err := stmt.QueryContext(ctx, tx.storable(args)...)
	if err != nil {
		return err
	}
	defer rows.Close()
	for rows.Next() {
		if err := tx.meter.count(len(columns)); err != nil {
			return err
		}
		if err := rows.Scan(columns...); err != nil {
			return err
		}
		if err := visit(); err != nil {
			return err
		}
	}
	return rows.Err()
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
