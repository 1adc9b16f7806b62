package store

import (
	"database/sql"
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// A table has its columns' names and their declared types.
type table struct {
	name           string
	columns, types []string
}

// tables lists the tables of a SQLite database, each after those that it refers to. It leaves out the standings.
func (tx *Tx) tables() ([]table, error) {
	const query = `
		SELECT m.name, c.name, c.type
		FROM sqlite_master m, pragma_table_info(m.name, 'main') c
		WHERE m.type = 'table' AND m.name NOT IN ('goose_db_version', 'sqlite_sequence')
		ORDER BY m.rowid, c.cid`
	var (
		all                      []table
		name, column, columnType string
	)
	err := tx.each(query, nil, list(&name, &column, &columnType), func() {
		if len(all) == 0 || all[len(all)-1].name != name {
			all = append(all, table{name: name})
		}
		t := &all[len(all)-1]
		t.columns = append(t.columns, column)
		t.types = append(t.types, columnType)
	})
	if err != nil {
		return nil, fmt.Errorf("list tables: %w", err)
	}
	return slices.DeleteFunc(all, table.isDerived), nil
}

// createTables gives an empty SQLite database a schema, and lists its tables.
func (tx *Tx) createTables(schema int64) ([]table, error) {
	if err := tx.migrateTo(schema); err != nil {
		return nil, err
	}
	return tx.tables()
}

// replaceRows replaces the rows of target with those of source. Both must have these tables.
func replaceRows(source, target *Tx, tables []table) error {
	if err := target.deleteAll(tables); err != nil {
		return err
	}
	// From PostgreSQL, a table's last rows may come after the next table's. A backup's file checks no foreign key.
	return Together(source, tables, func(t table) error {
		if err := t.copyRows(source, target); err != nil {
			return fmt.Errorf("copy %s: %w", t.name, err)
		}
		return nil
	})
}

func (tx *Tx) deleteAll(tables []table) error {
	for _, t := range slices.Backward(tables) {
		if err := tx.exec(`DELETE FROM ` + t.name); err != nil {
			return err
		}
	}
	return nil
}

func (t table) copyRows(source, target *Tx) error {
	rows := target.insertInto(t.name+` (`+strings.Join(t.columns, ", ")+`)`, "")
	if slices.Contains(t.types, "BYTEA") {
		rows.rowsPerInsert = 1 // a row may hold megabytes
	}

	row := t.newRow()
	values := make([]any, len(row))
	copied := 0
	err := source.tryEach(t.selectSQL(), nil, row, func() error {
		for i, column := range row {
			values[i] = scannedValue(column)
		}
		rows.add(values...)
		copied++
		return rows.err
	})
	if err != nil {
		return err
	}
	if err := rows.finish(); err != nil {
		return err
	}
	return target.replan(copied, t.name) // at once, since the next tables' foreign keys are looked up there
}

// newRow returns a scan destination for each column. Only text may be NULL.
func (t table) newRow() []any {
	row := make([]any, len(t.types))
	for i, columnType := range t.types {
		switch columnType {
		case "BIGINT", "INTEGER":
			row[i] = new(int64)
		case "BOOLEAN":
			row[i] = new(bool)
		case "DOUBLE PRECISION":
			row[i] = new(float64)
		case "BYTEA":
			row[i] = new([]byte)
		default:
			row[i] = new(sql.NullString)
		}
	}
	return row
}

// scannedValue returns a copy of what a destination from [table.newRow] holds.
func scannedValue(column any) any {
	switch column := column.(type) {
	case *[]byte:
		return append([]byte{}, *column...) // nil would be NULL
	case *sql.NullString:
		value, _ := column.Value() // it never fails
		return value
	default:
		return reflect.ValueOf(column).Elem().Interface()
	}
}

func (t table) selectSQL() string {
	return `SELECT ` + strings.Join(t.columns, ", ") + ` FROM ` + t.name
}

// insertSQL returns an INSERT with this many placeholders, which must make whole rows.
func (t table) insertSQL(values int) string {
	var rows []string
	for first := 0; first < values; first += len(t.columns) {
		rows = append(rows, placeholders(first, len(t.columns)))
	}
	return fmt.Sprintf(`INSERT INTO %s (%s) VALUES %s`, t.name, strings.Join(t.columns, ", "), strings.Join(rows, ", "))
}
