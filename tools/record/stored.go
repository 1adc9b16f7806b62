package record

// This file reads all sign-offs or all files, a few at a time, so that neither memory nor round trips grow much.

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/store"
)

// The most that is read at once. A larger file is read alone.
const (
	rowsAtOnce  = 200
	bytesAtOnce = 4 << 20
)

// eachSignOff visits the sign-offs in order, until visit fails.
func eachSignOff(tx *store.Tx, ids []string, visit func(store.FrozenSignOff) error) error {
	for some := range slices.Chunk(ids, rowsAtOnce) {
		loaded, err := store.Gather(tx, some, tx.FrozenSignOff)
		if err != nil {
			return err
		}
		for _, frozen := range loaded {
			if err := visit(frozen); err != nil {
				return err
			}
		}
	}
	return nil
}

// A storedFile has no content if it is erased.
type storedFile struct {
	rules.File
	content  []byte
	isErased bool
}

// eachBatchOfFiles visits every stored file, in order, until visit fails.
func eachBatchOfFiles(tx *store.Tx, visit func([]storedFile) error) error {
	files, err := tx.Files()
	if err != nil {
		return err
	}
	for len(files) > 0 {
		count := filesAtOnce(files)
		loaded, err := store.Gather(tx, files[:count], func(file rules.File) (storedFile, error) {
			content, err := tx.FileContent(file.ID)
			if errors.Is(err, store.ErrErased) {
				return storedFile{File: file, isErased: true}, nil
			}
			return storedFile{File: file, content: content}, err
		})
		if err != nil {
			return err
		}
		if err := visit(loaded); err != nil {
			return err
		}
		files = files[count:]
	}
	return nil
}

// filesAtOnce returns how many of the first files to read together. It is at least one.
func filesAtOnce(files []rules.File) int {
	count, size := 1, files[0].Size
	for count < min(len(files), rowsAtOnce) && size+files[count].Size <= bytesAtOnce {
		size += files[count].Size
		count++
	}
	return count
}
