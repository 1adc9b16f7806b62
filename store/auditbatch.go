package store

import "context"

// An auditBatch holds the records that arrive while the writer is busy.
type auditBatch struct {
	records []AuditRecord
	done    chan struct{} // closed once err is set
	err     error
}

// Audit appends a record that has no change to commit with, and returns once it is on disk.
// Records that arrive together share one transaction, and so one wait for the disk.
func (db *DB) Audit(ctx context.Context, r AuditRecord) error {
	batch, first := db.joinAuditBatch(r)
	if !first {
		<-batch.done
		return batch.err
	}

	// The first caller writes the batch for all of them, so its own context must not cancel that.
	defer close(batch.done)
	defer db.endAuditBatch(batch) // in case the transaction never begins
	batch.err = db.Write(context.WithoutCancel(ctx), func(tx *Tx) error {
		db.endAuditBatch(batch)
		for _, record := range batch.records {
			if err := tx.Audit(record); err != nil {
				return err
			}
		}
		return nil
	})
	return batch.err
}

// joinAuditBatch adds r to the pending batch, and reports whether r is its first record.
func (db *DB) joinAuditBatch(r AuditRecord) (batch *auditBatch, first bool) {
	db.auditMu.Lock()
	defer db.auditMu.Unlock()
	if db.pendingAudit == nil {
		db.pendingAudit = &auditBatch{done: make(chan struct{})}
	}
	batch = db.pendingAudit
	batch.records = append(batch.records, r)
	return batch, len(batch.records) == 1
}

// endAuditBatch stops records from joining batch.
func (db *DB) endAuditBatch(batch *auditBatch) {
	db.auditMu.Lock()
	defer db.auditMu.Unlock()
	if db.pendingAudit == batch {
		db.pendingAudit = nil
	}
}
