package store

// A read must not wait for a write, but its record must be on disk before its result is released. So while a write
// holds the lock, batches of records go to the table pending_records, which has a lock of its own. A later write
// folds them into their tables, in their order.
//
// On SQLite that table is in a second file, and no transaction spans both. So the write also stores the id of the
// last batch that it has folded, which is the mark. Batches up to the mark are skipped, and are deleted together
// after the commit. If no batch has the mark's id, none has been folded. A kill at any point thus loses no batch and
// doubles none. PostgreSQL takes the same steps.

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"time"

	"github.com/sethvargo/go-retry"
)

// markCounter is the row of the counters table that holds the mark.
const markCounter = "folded"

// pendingPerPage is how many batches are in memory at once while they are folded.
const pendingPerPage = 16

// How many pages of pending batches a transaction folds. A read takes only one, so that it stays quick.
const (
	onePage  = 1
	allPages = math.MaxInt
)

// numberOfMark is the number of the batch whose id is $1, or 0.
const numberOfMark = `coalesce((SELECT number FROM pending_records WHERE id = $1), 0)`

// A pendingBatch is a row of pending_records.
type pendingBatch struct {
	id int64
	batch
}

func (b *pendingBatch) columns() []any { return list(&b.id, asJSON(&b.batch)) }

// addPending stores a batch without the write lock.
func (db *DB) addPending(ctx context.Context, b batch) error {
	if err := db.createPendingFile(); err != nil {
		return fmt.Errorf("store pending records: %w", err)
	}
	const insert = `
		INSERT INTO pending_records (number, id, conversations, content)
		VALUES ((SELECT coalesce(max(number), 0) + 1 FROM pending_records), $1, $2, $3)`
	id := 1 + rand.Int64N(math.MaxInt64)
	err := db.transact(ctx, db.pending.transact, func(tx *Tx) error {
		return tx.exec(insert, id, conversationKeys(b.Turns), asJSON(&b))
	})
	if err != nil {
		return fmt.Errorf("store pending records: %w", err)
	}
	db.hasAddedPending.Store(true)
	return nil
}

// readPending runs fn where the pending batches are, unless there has never been one. Each statement of fn may see a
// later state than the transaction does.
func (tx *Tx) readPending(fn func(*Tx) error) error {
	if tx.db.pendingPath == "" {
		return fn(tx)
	}
	if !exists(tx.db.pendingPath) {
		return nil
	}
	err := tx.db.transact(tx.ctx, tx.db.pending.use, fn)
	if err != nil {
		return fmt.Errorf("%s: %w", tx.db.pendingPath, err)
	}
	return nil
}

const selectHasPending = `SELECT coalesce(max(number), 0) > 0 FROM pending_records`

// hasPending reports whether there is a batch to fold or to delete.
func (tx *Tx) hasPending() (bool, error) {
	var found bool
	err := tx.readPending(func(pending *Tx) error { return pending.one(selectHasPending, nil, &found) })
	if err != nil {
		return false, fmt.Errorf("look for pending records: %w", err)
	}
	return found, nil
}

// headAndPending is [Tx.Head] and [Tx.hasPending], in one round trip to PostgreSQL.
func (tx *Tx) headAndPending() (head Head, hasPending bool, err error) {
	if tx.db.postgres {
		const query = `SELECT seq, hash, (` + selectHasPending + `) FROM audit ORDER BY seq DESC LIMIT 1`
		err := tx.one(query, nil, &head.Seq, &head.Hash, &hasPending)
		if !errors.Is(err, ErrNotFound) {
			return head, hasPending, err
		}
	}
	head, err = tx.Head()
	if err != nil {
		return Head{}, false, err
	}
	hasPending, err = tx.hasPending()
	return head, hasPending, err
}

// fold appends up to so many pages of pending batches, and returns the new head of the audit log.
func (tx *Tx) fold(pages int) (head Head, mayHaveMore bool, err error) {
	head, mayHaveMore, err = tx.headAndPending()
	if err != nil {
		return Head{}, false, err
	}
	for page := 0; mayHaveMore && page < pages; page++ {
		head, mayHaveMore, err = tx.foldPage(head)
		if err != nil {
			return Head{}, false, fmt.Errorf("fold pending records: %w", err)
		}
	}
	return head, mayHaveMore, nil
}

// foldPending appends every pending batch.
func (tx *Tx) foldPending() error {
	_, _, err := tx.fold(allPages)
	return err
}

// foldPage appends the first batches after the mark, and moves the mark. It returns the new head.
func (tx *Tx) foldPage(head Head) (_ Head, mayHaveMore bool, _ error) {
	tx.hasFolded = true
	mark, err := tx.mark()
	if err != nil {
		return Head{}, false, err
	}
	const query = `SELECT id, content FROM pending_records WHERE number > ` + numberOfMark + ` ORDER BY number LIMIT $2`
	var page []pendingBatch
	err = tx.readPending(func(pending *Tx) (err error) {
		page, err = queryRows(pending, (*pendingBatch).columns, query, mark, pendingPerPage)
		return err
	})
	if err != nil {
		return Head{}, false, err
	}

	var all batch
	for _, b := range page {
		all.Audit = append(all.Audit, b.Audit...)
		all.Turns = append(all.Turns, b.Turns...)
		mark = b.id
	}
	const setMark = `INSERT INTO counters (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2`
	if err := tx.exec(setMark, markCounter, mark); err != nil {
		return Head{}, false, err
	}
	head, err = tx.appendBatch(head, all)
	if err != nil {
		return Head{}, false, err
	}
	return head, len(page) == pendingPerPage, nil
}

// mark returns the id of the last batch that has been folded, or 0.
func (tx *Tx) mark() (int64, error) {
	return queryValue[int64](tx, `SELECT coalesce(max(value), 0) FROM counters WHERE name = $1`, markCounter)
}

// deleteFolded deletes the batches up to a mark that has been committed.
func (db *DB) deleteFolded(ctx context.Context, mark int64) error {
	err := db.transact(ctx, db.pending.transact, func(tx *Tx) error {
		return tx.exec(`DELETE FROM pending_records WHERE number <= `+numberOfMark, mark)
	})
	if err != nil {
		return fmt.Errorf("delete folded records: %w", err)
	}
	return nil
}

// FoldPending adds every pending record to the audit log's chain, so that a later read sees them all.
// It waits for the write lock only if there is one.
func (db *DB) FoldPending(ctx context.Context) error {
	hasPending, err := db.hasPending(ctx)
	if err != nil || !hasPending {
		return err
	}
	return db.Write(ctx, (*Tx).foldPending)
}

// foldWait is how long [DB.TryFoldPending] waits for the write lock. An ordinary write is over much sooner.
const foldWait = 200 * time.Millisecond

// TryFoldPending is [DB.FoldPending], but gives up if a long write is under way. It reports whether it has folded all.
func (db *DB) TryFoldPending(ctx context.Context) (bool, error) {
	hasPending, err := db.hasPending(ctx)
	if err != nil {
		return false, err
	}
	if !hasPending {
		return true, nil
	}
	err = retry.Do(ctx, backoffFor(foldWait, 10*time.Millisecond), func(ctx context.Context) error {
		err := db.write(ctx, db.writer.tryTransact, (*Tx).foldPending)
		if errors.Is(err, errBusy) {
			return retry.RetryableError(err)
		}
		return err
	})
	if errors.Is(err, errBusy) {
		return false, nil
	}
	return err == nil, err
}

func (db *DB) hasPending(ctx context.Context) (bool, error) {
	return ReadValue(ctx, db, func(tx *Tx) (bool, error) {
		// A backup may be of a schema that has no such table.
		hasTable, err := tx.hasTable(pendingTable.name)
		if err != nil || !hasTable {
			return false, err
		}
		return tx.hasPending()
	})
}

var pendingTable = table{
	name:    "pending_records",
	columns: []string{"number", "id", "conversations", "content"},
	types:   []string{"BIGINT", "BIGINT", "TEXT", "TEXT"},
}
