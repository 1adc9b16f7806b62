package store

import (
	"context"
	"errors"
)

// A batch is what reads leave behind: records that have no change to commit with. Each has its time already.
// A pending batch is stored, so its JSON must not change.
type batch struct {
	Audit []AuditRecord `json:"audit,omitempty"`
	Turns []turnRecord  `json:"turns,omitempty"`
}

// Audit stores a record that has no change to commit with, and returns once it is on disk. It does not wait for a
// write. If one is under way, the record is pending until a later transaction adds it to the chain.
func (db *DB) Audit(ctx context.Context, r AuditRecord) error {
	r.At = db.Now()
	r.Seals = ""
	return db.record(ctx, batch{Audit: []AuditRecord{r}})
}

// record returns once the records are on disk. Those that arrive together share one wait for the disk.
func (db *DB) record(ctx context.Context, records batch) error {
	add := func(b *batch) {
		b.Audit = append(b.Audit, records.Audit...)
		b.Turns = append(b.Turns, records.Turns...)
	}
	_, err := db.records.share(ctx, add, func(ctx context.Context, b *batch) error { return db.storeBatch(ctx, *b) })
	return err
}

// storeBatch appends b if the write lock is free and few batches are pending. Otherwise b joins those.
func (db *DB) storeBatch(ctx context.Context, b batch) error {
	isAppended, err := db.appendQuickly(ctx, b)
	if err == nil && !isAppended {
		isAppended, err = db.foldAndAppend(ctx, b)
	}
	if err != nil && !errors.Is(err, errBusy) {
		return err
	}
	if isAppended {
		return nil
	}
	return db.addPending(ctx, b)
}

// foldAndAppend folds a few pending batches, and appends b if no more are left.
func (db *DB) foldAndAppend(ctx context.Context, b batch) (isAppended bool, err error) {
	var (
		head    Head
		hasMore bool
	)
	err = db.tryWrite(ctx, func(tx *Tx) (err error) {
		head, hasMore, err = tx.fold(onePage)
		if err != nil || hasMore {
			return err
		}
		head, err = tx.appendBatch(head, b)
		return err
	})
	if err != nil {
		return false, err
	}
	db.lastHead.set(head)
	return !hasMore, nil
}

// appendBatch puts a batch's records in their tables, and returns the new head of the audit log.
func (tx *Tx) appendBatch(head Head, b batch) (Head, error) {
	for _, turn := range b.Turns {
		if err := tx.addTurn(turn); err != nil {
			return Head{}, err
		}
	}
	return tx.appendAudit(head, b.Audit)
}
