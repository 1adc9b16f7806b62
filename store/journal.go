package store

import (
	"context"
	"errors"
	"os"
	"time"
)

// maxJournalSize is how many bytes of SQLite's write-ahead log are kept for reuse. durableOptions repeats it.
const maxJournalSize = 16 << 20

var errStillRead = errors.New("another process is still reading the old data")

// journalSize is the size of SQLite's write-ahead log, or 0 if there is none.
func (db *DB) journalSize() int64 {
	if db.path == "" {
		return 0
	}
	info, err := os.Stat(db.path + "-wal")
	if err != nil {
		return 0
	}
	return info.Size()
}

// shrinkJournal empties the write-ahead log if it has grown much. If a slow read still needs the log, a later
// transaction gives it back.
func (db *DB) shrinkJournal(ctx context.Context, sizeBefore int64) {
	if db.journalSize()-sizeBefore < maxJournalSize {
		return
	}
	// Other writes wait meanwhile. A failure costs only disk space.
	_ = db.writer.use(ctx, func(c *connection) error { return emptyJournal(ctx, c, time.Second) })
}

// emptyJournal moves the write-ahead log into the database, and cuts it to nothing. It waits so long for readers.
func emptyJournal(ctx context.Context, c *connection, wait time.Duration) error {
	if err := c.setLockWait(ctx, wait); err != nil {
		return err
	}
	var busy, frames, moved int
	if err := c.one(ctx, "PRAGMA wal_checkpoint(TRUNCATE)", nil, &busy, &frames, &moved); err != nil {
		return err
	}
	if busy != 0 {
		return errStillRead
	}
	return nil
}
