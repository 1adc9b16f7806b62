package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"reflect"
	"slices"
	"strings"
)

// A table is its columns' names and their declared types.
type table struct {
	name           string
	columns, types []string
}

// tables lists them, of a SQLite database, each after those that it refers to.
func (tx *Tx) tables() (all []table, err error) {
	var name, column, declared string
	err = tx.each(`SELECT m.name, c.name, c.type FROM sqlite_master m, pragma_table_info(m.name) c
		WHERE m.type = 'table' AND m.name NOT IN ('goose_db_version', 'sqlite_sequence') ORDER BY m.rowid, c.cid`, nil, list(&name, &column, &declared), func() {
		if len(all) == 0 || all[len(all)-1].name != name {
			all = append(all, table{name: name})
		}
		t := &all[len(all)-1]
		t.columns, t.types = append(t.columns, column), append(t.types, declared)
	})
	return all, wrap("list tables", err)
}

// copyAll copies every row between two databases of one schema, of which at least one is SQLite. then may be nil.
func copyAll(ctx context.Context, from, to *DB, then func(*Tx) error) error {
	return from.Read(ctx, func(source *Tx) error {
		return to.Write(ctx, func(target *Tx) error {
			tables, err := map[bool]*Tx{false: source, true: target}[from.postgres].tables()
			if err == nil {
				err = target.clear(tables)
			}
			for i := 0; i < len(tables) && err == nil; i++ {
				err = wrap("copy "+tables[i].name, tables[i].copy(source, target))
			}
			if err != nil || then == nil {
				return err
			}
			return then(target)
		})
	})
}

// incidental are the tables that init, or a question to an empty database, leaves rows in.
var incidental = []string{"audit", "counters", "digests", "policies", "policy_terms", "schedules", "turns"}

// clear empties a database that holds nobody's work, and refuses any other.
func (tx *Tx) clear(tables []table) error {
	for _, t := range slices.Backward(tables) {
		var used bool
		if err := tx.one(`SELECT EXISTS (SELECT 1 FROM `+t.name+`)`, nil, &used); err != nil || used && !slices.Contains(incidental, t.name) {
			return cmp.Or(err, ErrNotEmpty)
		}
	}
	for _, t := range slices.Backward(tables) {
		if err := tx.exec(`DELETE FROM ` + t.name); err != nil {
			return err
		}
	}
	return nil
}

// holder is what a value of a declared type is read into. Only text may be NULL.
func holder(declared string) any {
	switch declared {
	case "BIGINT", "INTEGER":
		return new(int64)
	case "BOOLEAN":
		return new(bool)
	case "DOUBLE PRECISION":
		return new(float64)
	case "BYTEA":
		return new([]byte)
	default:
		return new(sql.NullString)
	}
}

func (t table) copy(source, target *Tx) error {
	rowsAtOnce := 32
	if slices.Contains(t.types, "BYTEA") {
		rowsAtOnce = 1
	}
	var (
		row, pending = make([]any, len(t.types)), []any(nil)
		failed       error
	)
	for i, declared := range t.types {
		row[i] = holder(declared)
	}
	flush := func() {
		if failed == nil && len(pending) > 0 {
			failed = target.exec(t.insert(len(pending)), pending...)
		}
		pending = pending[:0]
	}
	err := source.each(`SELECT `+strings.Join(t.columns, ", ")+` FROM `+t.name, nil, row, func() {
		for _, held := range row {
			pending = append(pending, valueOf(held))
		}
		if len(pending) == rowsAtOnce*len(row) {
			flush()
		}
	})
	flush()
	return errors.Join(err, failed)
}

func valueOf(held any) any {
	switch held := held.(type) {
	case *[]byte:
		return append([]byte{}, *held...) // nil would be NULL
	case *sql.NullString:
		value, _ := held.Value() // it never fails
		return value
	default:
		return reflect.ValueOf(held).Elem().Interface()
	}
}

func (t table) insert(values int) string {
	var rows []string
	for first := 0; first < values; first += len(t.columns) {
		rows = append(rows, placeholders(first, len(t.columns)))
	}
	return `INSERT INTO ` + t.name + ` (` + strings.Join(t.columns, ", ") + `) VALUES ` + strings.Join(rows, ", ")
}
