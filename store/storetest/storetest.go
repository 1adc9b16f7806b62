// Package storetest gives each test a database of its own: in PostgreSQL if
// PRODSEC_TEST_POSTGRES has a server's URL, and otherwise in a SQLite file.
package storetest

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"
)

// OnPostgres reports whether [Address] returns addresses in PostgreSQL.
func OnPostgres() bool { return server() != "" }

func server() string { return os.Getenv("PRODSEC_TEST_POSTGRES") }

// Address returns the address of a new, empty database, which lasts until the test ends.
func Address(tb testing.TB) string {
	tb.Helper()
	if !OnPostgres() {
		return filepath.Join(tb.TempDir(), "odd #name 100%.db")
	}
	address, err := url.Parse(server())
	if err != nil {
		tb.Fatal(err)
	}
	schema := "test_" + strings.ToLower(rand.Text())
	run(tb, "CREATE SCHEMA "+schema)
	tb.Cleanup(func() { run(tb, "DROP SCHEMA "+schema+" CASCADE") })

	query := address.Query()
	query.Set("search_path", schema)
	address.RawQuery = query.Encode()
	return address.String()
}

func run(tb testing.TB, statement string) {
	tb.Helper()
	conn, closeConn := connect(tb)
	defer closeConn()
	if _, err := conn.Exec(context.WithoutCancel(tb.Context()), statement); err != nil {
		tb.Fatal(err)
	}
}

// connect also works in a test's cleanup, when its context has ended.
func connect(tb testing.TB) (conn *pgx.Conn, closeConn func()) {
	tb.Helper()
	ctx := context.WithoutCancel(tb.Context())
	conn, err := pgx.Connect(ctx, server())
	if err != nil {
		tb.Fatal(err)
	}
	return conn, func() { _ = conn.Close(ctx) }
}
