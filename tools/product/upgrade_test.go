package product_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"testing"

	"prodsec/store"
	"prodsec/store/storetest"
	. "prodsec/tools/toolstest"
)

// restoreSchema13 returns a fixture with the data of an earlier release, which renamed PROD-003.
func restoreSchema13(t *testing.T) *Fixture {
	t.Helper()
	packed, err := os.ReadFile("../../store/testdata/schema-13.db.gz")
	noError(t, err)
	unpacker, err := gzip.NewReader(bytes.NewReader(packed))
	noError(t, err)
	content, err := io.ReadAll(unpacker)
	noError(t, err)
	backup := filepath.Join(t.TempDir(), "released.db")
	noError(t, os.WriteFile(backup, content, 0o600))

	f := Empty(t)
	address := storetest.Address(t)
	noError(t, store.Restore(t.Context(), address, backup, f.Now, store.AuditRecord{}))
	db, err := store.Open(t.Context(), address, f.Now)
	noError(t, err)

	noError(t, f.DB.Close())
	f.DB = db // the fixture closes it
	f.Configure(f.Settings)
	return f
}

func noError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnOldSheetUndoesNoRenameOfAnEarlierRelease(t *testing.T) {
	t.Parallel()
	f := restoreSchema13(t)
	const kept = "row 2: PROD-003 has been renamed from PayFlow Checkout to PayFlow Express, " +
		"and keeps the newer name. Update the cell, or rename it with save_product."
	for _, sheet := range []string{"ID,Name\nPROD-003,PayFlow Checkout\n", "Name\nPayFlow Checkout\n"} {
		report := checkImport(t, f, sheet, "0 created, 0 updated, 1 unchanged")
		Same(t, "the note", report.Kept, []string{kept})
		Same(t, "the name", f.Readiness("PROD-003").ProductName, "PayFlow Express")
	}
}
