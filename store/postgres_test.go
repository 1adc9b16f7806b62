package store

import (
	"fmt"
	"slices"
	"testing"
)

func TestTextSortsByItsBytes(t *testing.T) {
	f := open(t)
	want := []string{"B", "_c", "a", "z", "é"}
	for _, name := range want {
		f.exec(t, `INSERT INTO schedules (name, last_slot) VALUES ($1, 0)`, name)
	}
	if got := readColumn[string](t, f.DB, `SELECT name FROM schedules ORDER BY name`); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestPostgresCollatesOurColumnsByBytesAndNoOthers(t *testing.T) {
	needPostgres(t)
	// The catalog lists the columns of indexes as it does those of tables.
	const notCollatedByBytes = `
		SELECT t.relname || '.' || c.attname
		FROM pg_class t
		JOIN pg_attribute c ON c.attrelid = t.oid
		JOIN pg_collation k ON k.oid = c.attcollation
		WHERE t.relnamespace = (SELECT oid FROM pg_namespace WHERE nspname = current_schema())
			AND k.collname <> 'C'`
	for schema := range currentSchema {
		t.Run(fmt.Sprint("from schema ", schema), func(t *testing.T) {
			earlier := openAtSchema(t, schema)
			earlier.exec(t, `CREATE TABLE another_program (note TEXT)`)

			upgraded := openAt(t, earlier.address)
			got := readColumn[string](t, upgraded.DB, notCollatedByBytes)
			if !slices.Equal(got, []string{"another_program.note"}) {
				t.Errorf("got %q", got)
			}
		})
	}
}
