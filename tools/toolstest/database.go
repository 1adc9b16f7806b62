package toolstest

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"prodsec/store"
	"prodsec/store/storetest"
)

// migratedDatabase returns the address of a new database. On SQLite, it has the current schema already,
// because copying a file is much quicker than running the migrations.
func migratedDatabase(tb testing.TB) string {
	tb.Helper()
	address := storetest.Address(tb)
	if storetest.OnPostgres() {
		return address
	}
	content, err := migratedFile()
	if err != nil {
		tb.Fatal(err)
	}
	if err := os.WriteFile(address, content, 0o600); err != nil {
		tb.Fatal(err)
	}
	return address
}

var migratedFile = sync.OnceValues(func() ([]byte, error) {
	dir, err := os.MkdirTemp("", "prodsec-test-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }()

	path := filepath.Join(dir, "migrated.db")
	db, err := store.Open(context.Background(), path, time.Now)
	if err != nil {
		return nil, err
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
})
