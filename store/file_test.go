package store

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"testing"

	"prodsec/rules"
)

// filesAroundPartSize returns random files by id, with sizes on both sides of filePartSize.
func filesAroundPartSize() map[string][]byte {
	files := map[string][]byte{}
	for _, size := range []int{1, filePartSize, filePartSize + 1, 3 * filePartSize} {
		content := make([]byte, size)
		_, _ = rand.Read(content) // it never fails
		files[fmt.Sprint("FILE-", size)] = content
	}
	return files
}

func checkContent(t *testing.T, tx *Tx, id string, want []byte) {
	t.Helper()
	got, err := tx.FileContent(id)
	must(t, err)
	if !bytes.Equal(got, want) {
		t.Errorf("%s: got %d bytes that differ", id, len(got))
	}
}

func TestLargeFileIsStoredAndErasedWhole(t *testing.T) {
	f := open(t)
	for id, content := range filesAroundPartSize() {
		file := rules.File{ID: id, Size: len(content)}
		must(t, f.Write(t.Context(), func(tx *Tx) error {
			must(t, tx.AddFile(file, content, rules.Person{}))
			must(t, tx.AddFile(file, content, rules.Person{}))
			checkContent(t, tx, id, content)

			must(t, tx.EraseFile(id))
			if _, err := tx.FileContent(id); !errors.Is(err, ErrErased) {
				t.Errorf("%s, erased: %v", id, err)
			}
			return nil
		}))
		if parts := readColumn[int](t, f.DB, `SELECT position FROM file_parts`); len(parts) > 0 {
			t.Errorf("%s, erased: %d parts are left", id, len(parts))
		}
	}
}

func TestFileThatWasStoredInOneRowIsCutIntoParts(t *testing.T) {
	const (
		schemaBeforeParts = 10
		insert            = `
			INSERT INTO files (id, name, size, sha256, uploaded_by, uploaded_at, content)
			VALUES ($1, '', $2, '', '{}', 0, $3)`
	)
	earlier := openAtSchema(t, schemaBeforeParts)
	files := filesAroundPartSize()
	for id, content := range files {
		earlier.exec(t, insert, id, len(content), content)
	}

	upgraded := openAt(t, earlier.address)
	must(t, upgraded.Read(t.Context(), func(tx *Tx) error {
		for id, content := range files {
			checkContent(t, tx, id, content)
		}
		return nil
	}))
	sizes := readColumn[int](t, upgraded.DB, `SELECT length(content) FROM files`)
	if longest := slices.Max(sizes); longest != filePartSize {
		t.Errorf("a row has %d bytes", longest)
	}
}
