package extract

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// Backlog reads the stored files that wait: those from before an upgrade, and those that found the reader busy.
// It tells nobody. The write lock is held only to store each result.
func Backlog(ctx context.Context, db *store.DB) error {
	files, err := store.ReadValue(ctx, db, (*store.Tx).WaitingFiles)
	if err != nil {
		return err
	}
	for _, file := range files {
		if err := readStored(ctx, db, file); err != nil {
			return err
		}
	}
	return nil
}

func readStored(ctx context.Context, db *store.DB, file rules.File) error {
	content, err := store.ReadValue(ctx, db, func(tx *store.Tx) ([]byte, error) { return tx.FileContent(file.ID) })
	if errors.Is(err, store.ErrNotFound) || errors.Is(err, store.ErrErased) {
		return nil
	}
	if err != nil {
		return err
	}
	reading, err := read(ctx, file.Name, content)
	if err != nil {
		return err
	}
	return db.Write(ctx, func(tx *store.Tx) error { return tx.SaveReading(file.ID, reading) })
}

// backlogInterval is how often serve looks for files that wait.
const backlogInterval = 10 * time.Minute

// WatchBacklog runs [Backlog] now and then, until ctx ends.
func WatchBacklog(ctx context.Context, db *store.DB, log *slog.Logger) {
	for {
		if err := Backlog(ctx, db); err != nil && ctx.Err() == nil {
			log.Error("cannot read the files that wait", "error", err)
		}
		if err := tools.Sleep(ctx, backlogInterval); err != nil {
			return
		}
	}
}
