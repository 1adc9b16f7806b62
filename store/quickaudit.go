package store

// A record's hash needs the head of the log, and to lock, read that and then write takes three round trips to
// PostgreSQL. So a process remembers the head that it saw last, and sends all at once: it tries the lock, checks that
// the head is the same, and inserts the records only if so.

import (
	"context"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
)

// A lastHead is where this process believes the audit log to end. A wrong belief costs only time.
type lastHead struct {
	mu   sync.Mutex
	head Head
}

func (l *lastHead) get() Head {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.head
}

// set takes a head that was seen under the write lock.
func (l *lastHead) set(head Head) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.head = head
}

// advance takes a head from a snapshot, which may be old.
func (l *lastHead) advance(head Head) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if head.Seq > l.head.Seq {
		l.head = head
	}
}

// glimpseHead has a read's first round trip also fetch the head, which another process may have moved.
func (tx *Tx) glimpseHead() error {
	if !tx.db.postgres {
		return nil
	}
	var head Head
	note := func() error {
		tx.db.lastHead.advance(head)
		return nil
	}
	return tx.submit(&statement{sql: selectHead, columns: list(&head.Seq, &head.Hash), visit: note}, nil)
}

// Each statement sees what was committed before it began, so the lock and the check cannot be one.
const (
	// If the connection breaks, all is sent a second time, while the server may still be committing the first.
	// awaitFirstTry has the second wait for that. Its key is the same for both, and random.
	awaitFirstTry = `SELECT pg_advisory_xact_lock(CAST($1 AS BIGINT))`
	tryWriteLock  = `
		SELECT set_config('prodsec.locked', CAST(pg_try_advisory_xact_lock(` + writeLock + `) AS TEXT), TRUE)`
	hasWriteLock = `current_setting('prodsec.locked') = 'true'`
	checkHead    = `
		SELECT set_config('prodsec.follows', CAST(` + hasWriteLock + `
			AND (SELECT hash FROM audit ORDER BY seq DESC LIMIT 1) = $1
			AND NOT (` + selectHasPending + `) AS TEXT), TRUE)`
	// selectOutcome also finds the records if a first try has stored them.
	selectOutcome = `SELECT ` + hasWriteLock + `, EXISTS (SELECT 1 FROM audit WHERE seq = $1 AND hash = $2)`
)

var insertAuditIfItFollows = fmt.Sprintf(
	`INSERT INTO audit (%s) SELECT %s WHERE current_setting('prodsec.follows') = 'true'`,
	auditColumns, strings.Trim(placeholders(0, len(auditTable.columns)), "()"))

// appendQuickly appends all of a batch in one round trip, or nothing. It returns errBusy if a write is under way.
func (db *DB) appendQuickly(ctx context.Context, b batch) (isAppended bool, err error) {
	head := db.lastHead.get()
	if !db.postgres || head.Seq == 0 || len(b.Turns) > 0 {
		return false, nil
	}

	var hadLock bool
	outcome := oneRow(selectOutcome, list(&hadLock, &isAppended), new(bool))
	err = db.transact(ctx, db.writer.tryTransactWith(beginWith(beginLocking...)), func(tx *Tx) (err error) {
		if err := tx.exec(awaitFirstTry, rand.Int64()); err != nil {
			return err
		}
		if err := tx.exec(tryWriteLock); err != nil {
			return err
		}
		if err := tx.exec(checkHead, head.Hash); err != nil {
			return err
		}
		head, err = tx.insertChained(insertAuditIfItFollows, head, b.Audit)
		if err != nil {
			return err
		}
		return tx.submit(outcome, list(head.Seq, head.Hash)) // it goes with the commit
	})
	switch {
	case err != nil:
		return false, err
	case outcome.err != nil:
		return false, outcome.err
	case isAppended:
		db.lastHead.set(head)
		return true, nil
	case !hadLock:
		return false, errBusy
	default:
		return false, nil
	}
}
