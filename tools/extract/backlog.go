package extract

import (
	"context"
	"errors"

	"prodsec/rules/document"
	"prodsec/store"
)

// Backlog reads the stored files that wait: those from before an upgrade, and those that found the reader busy.
// It tells nobody. The write lock is held only to store each result.
// If the PDF reader fails, the files of other formats are still read, and that failure is returned.
// It is also stored until the next try, so that no sign-off waits for a PDF that cannot be read.
func Backlog(ctx context.Context, db *store.DB) error {
	files, err := store.ReadValue(ctx, db, (*store.Tx).WaitingFiles)
	if err != nil || len(files) == 0 {
		return err
	}
	if err := noteReader(ctx, db, nil); err != nil {
		return err
	}

	var readerFault error
	for _, file := range files {
		content, err := store.ReadValue(ctx, db, func(tx *store.Tx) ([]byte, error) { return tx.FileContent(file.ID) })
		if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrErased) {
			continue
		}
		if err != nil {
			return err
		}
		if readerFault != nil && document.FormatOf(file.Name, content) == document.PDF {
			continue
		}

		reading, err := read(ctx, file.Name, content)
		if err != nil {
			readerFault = err
			continue
		}
		if err := db.Write(ctx, func(tx *store.Tx) error { return tx.SaveReading(file.ID, reading) }); err != nil {
			return err
		}
	}
	return errors.Join(readerFault, noteReader(ctx, db, readerFault))
}

func noteReader(ctx context.Context, db *store.DB, fault error) error {
	if err := ctx.Err(); err != nil { // a try that was stopped says nothing of the reader
		return err
	}
	return db.Write(ctx, func(tx *store.Tx) error { return tx.SetPDFReaderFailed(fault != nil) })
}
