package store

import (
	"context"
	"errors"
	"sync"
)

// A batch is what reads leave behind: records that have no change to commit with. Each has its time already.
// A pending batch is stored, so its JSON must not change.
type batch struct {
	Audit []AuditRecord `json:"audit,omitempty"`
	Turns []turnRecord  `json:"turns,omitempty"`
}

// A sharedBatch gathers the records that arrive while the batch before it is being stored.
type sharedBatch struct {
	batch
	done chan struct{} // closed once err is set
	err  error
}

// A batcher hands out shared batches.
type batcher struct {
	storing chan struct{} // holds a token while a batch is being stored

	mu   sync.Mutex
	open *sharedBatch // the batch that new records join, if any
}

// join adds records to the open batch. The caller that opens a batch must store it.
func (b *batcher) join(records batch) (_ *sharedBatch, isFirst bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.open == nil {
		b.open = &sharedBatch{done: make(chan struct{})}
		isFirst = true
	}
	b.open.Audit = append(b.open.Audit, records.Audit...)
	b.open.Turns = append(b.open.Turns, records.Turns...)
	return b.open, isFirst
}

// closeOpen stops records from joining the open batch.
func (b *batcher) closeOpen() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.open = nil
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
	shared, isFirst := db.batcher.join(records)
	if !isFirst {
		<-shared.done
		return shared.err
	}

	defer close(shared.done)
	db.batcher.storing <- struct{}{}
	defer func() { <-db.batcher.storing }()
	db.batcher.closeOpen()

	shared.err = errors.New("the batch was not stored") // in case of a panic
	// The first caller stores the batch for all of them, so its own context must not cancel that.
	shared.err = db.storeBatch(context.WithoutCancel(ctx), shared.batch)
	return shared.err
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
