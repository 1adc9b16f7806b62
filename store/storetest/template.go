package storetest

import (
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

// A Template gives out databases that have the current schema already. To copy one is much quicker than to migrate.
type Template struct {
	// Migrate opens the database at an address, and closes it again.
	Migrate func(address string) error

	mu      sync.Mutex
	file    []byte // the SQLite template, once it is made
	created bool   // whether the PostgreSQL template is known to exist
}

// Address is like the function [Address], for a database that has every table and no data.
func (t *Template) Address(tb testing.TB) string {
	tb.Helper()
	if OnPostgres() {
		return t.copyDatabase(tb)
	}
	path := Address(tb)
	t.CopyFile(tb, path)
	return path
}

// CopyFile writes a SQLite database to path.
func (t *Template) CopyFile(tb testing.TB, path string) {
	tb.Helper()
	if err := os.WriteFile(path, t.content(tb), 0o600); err != nil {
		tb.Fatal(err)
	}
}

func (t *Template) content(tb testing.TB) []byte {
	tb.Helper()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.file != nil {
		return t.file
	}
	path := filepath.Join(tb.TempDir(), "template.db")
	if err := t.Migrate(path); err != nil {
		tb.Fatal(err)
	}
	content, err := os.ReadFile(path)
	if err != nil {
		tb.Fatal(err)
	}
	t.file = content
	return content
}

// templateName is the PostgreSQL database that all test processes copy. It lasts as long as the throwaway server.
const templateName = "test_template"

func (t *Template) copyDatabase(tb testing.TB) string {
	tb.Helper()
	t.createTemplate(tb)
	name := "test_" + strings.ToLower(rand.Text())
	run(tb, "CREATE DATABASE "+name+" TEMPLATE "+templateName+" STRATEGY FILE_COPY")
	tb.Cleanup(func() { run(tb, "DROP DATABASE "+name+" WITH (FORCE)") })
	return addressOf(tb, name)
}

// createTemplate makes the template, unless another process has.
func (t *Template) createTemplate(tb testing.TB) {
	tb.Helper()
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.created {
		return
	}

	conn, closeConn := connect(tb)
	defer closeConn() // this releases the lock
	if _, err := conn.Exec(tb.Context(), `SELECT pg_advisory_lock(hashtext($1))`, templateName); err != nil {
		tb.Fatal(err)
	}
	var exists bool
	const query = `SELECT EXISTS (SELECT 1 FROM pg_database WHERE datname = $1)`
	if err := conn.QueryRow(tb.Context(), query, templateName).Scan(&exists); err != nil {
		tb.Fatal(err)
	}
	if !exists {
		run(tb, "CREATE DATABASE "+templateName)
		if err := t.Migrate(addressOf(tb, templateName)); err != nil {
			tb.Fatal(err)
		}
	}
	t.created = true
}

func addressOf(tb testing.TB, database string) string {
	tb.Helper()
	address, err := url.Parse(server())
	if err != nil {
		tb.Fatal(err)
	}
	address.Path = "/" + database
	return address.String()
}
