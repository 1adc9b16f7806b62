package store

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"prodsec/store/storetest"
)

// A fixture is an open database whose clock moves only when the test moves it.
type fixture struct {
	*DB
	address string
	offset  atomic.Int64
}

// open opens a new database, on PostgreSQL if the tests have been given one.
func open(t *testing.T) *fixture {
	t.Helper()
	return openAt(t, storetest.Address(t))
}

func openSQLite(t *testing.T) *fixture {
	t.Helper()
	return openAt(t, filepath.Join(t.TempDir(), "test.db"))
}

func openAt(t *testing.T, address string) *fixture {
	t.Helper()
	f := &fixture{address: address}
	db, err := Open(t.Context(), address, func() time.Time { return time.Unix(2e9, f.offset.Load()) })
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	f.DB = db
	return f
}

// openAtSchema makes a new database that has only the migrations up to schema.
func openAtSchema(t *testing.T, schema int64) *fixture {
	t.Helper()
	address := storetest.Address(t)
	db, err := connect(address, time.Now)
	must(t, err)
	t.Cleanup(func() { must(t, db.Close()) })
	must(t, db.Write(t.Context(), func(tx *Tx) error { return tx.migrateTo(schema) }))
	return &fixture{DB: db, address: address}
}

// unpackReleased returns the path of a database that was written by the release with this schema. Each has
// the sample data and, as far as that release could, typed evidence about a kraken, a file, an SBOM, a
// triage and a chat. Schema 13's also has a renamed product, unsent notices and a pending proposal.
// Schema 15's has no chat, and has two products that have each signed off two versions.
// Schema 19's has no chat, and has test findings, a patch release and a pipeline's token.
// Schema 29's has no triage, and has a label, an assignee, an open question, a renamed product and a retired one.
func unpackReleased(t *testing.T, schema int64) string {
	t.Helper()
	packed, err := os.ReadFile(fmt.Sprintf("testdata/schema-%d.db.gz", schema))
	must(t, err)
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	must(t, err)
	content, err := io.ReadAll(unpacker)
	must(t, err)

	path := filepath.Join(t.TempDir(), "released.db")
	must(t, os.WriteFile(path, content, 0o600))
	return path
}

func (f *fixture) advance(d time.Duration) { f.offset.Add(int64(d)) }

// exec runs a statement in a transaction of its own.
func (f *fixture) exec(t *testing.T, query string, args ...any) {
	t.Helper()
	must(t, f.Write(t.Context(), func(tx *Tx) error { return tx.exec(query, args...) }))
}

// read returns what fn reads in a transaction of its own.
func read[T any](t *testing.T, db *DB, fn func(*Tx) (T, error)) T {
	t.Helper()
	value, err := ReadValue(t.Context(), db, fn)
	must(t, err)
	return value
}

// readColumn returns the only column of each row.
func readColumn[T any](t *testing.T, db *DB, query string, args ...any) []T {
	t.Helper()
	return read(t, db, func(tx *Tx) ([]T, error) { return queryColumn[T](tx, query, args...) })
}

// checkChain hashes the audit log again, checks every record against that, and returns the head.
func checkChain(t *testing.T, db *DB) Head {
	t.Helper()
	var head Head
	check := func(r AuditRecord) {
		head = Head{Seq: head.Seq + 1, Hash: r.HashAfter(head.Hash)}
		if r.Seq != head.Seq || r.Hash != head.Hash {
			t.Errorf("record %d is out of the chain", r.Seq)
		}
	}
	must(t, db.Read(t.Context(), func(tx *Tx) error { return tx.AuditLog(check) }))
	return head
}

func needPostgres(t *testing.T) {
	t.Helper()
	if !storetest.OnPostgres() {
		t.Skip("PRODSEC_TEST_POSTGRES is not set")
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
