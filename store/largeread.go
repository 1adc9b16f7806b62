package store

import (
	"context"
	"errors"
	"runtime"
)

const (
	// largeReaders is the number of large reads that can run at once. The other readers are left to small ones.
	largeReaders = readers / 2
	// largeRead is the number of values at which a read becomes large. That is some thousands of products.
	largeRead = 100_000
	// statementCost is what a statement counts for, in values.
	statementCost = 50
	// yieldEvery is how many values a read loads before it lets other goroutines run. Go would take the processor
	// from it only after 10 ms, and a small read would wait that long at each of its steps.
	yieldEvery = 2000
)

var errMustWait = errors.New("too many large reads are running")

// A meter counts what a transaction reads, and takes one of the places for large reads once it needs one.
type meter struct {
	places   chan struct{} // holds one token for each large read
	values   int
	hasPlace bool
	stopped  bool
}

// count returns errMustWait if the read has become large and there was no place for it. A nil meter has no limit.
func (m *meter) count(values int) error {
	if m == nil {
		return nil
	}
	m.values += values
	if m.values%yieldEvery < values {
		runtime.Gosched()
	}
	if m.hasPlace || m.values < largeRead {
		return nil
	}
	if m.stopped {
		return errMustWait
	}
	select {
	case m.places <- struct{}{}:
		m.hasPlace = true
		return nil
	default:
		m.stopped = true
		return errMustWait
	}
}

// ReadInTurn is [DB.Read] for a read of any size that someone has asked for. Only a few large reads run at once,
// which limits their memory and leaves connections for small ones. A read that proves to be one too many is stopped.
// It waits without a connection, and then fn runs again from the start.
func (db *DB) ReadInTurn(ctx context.Context, fn func(*Tx) error) error {
	m := &meter{places: db.largeReads}
	defer func() {
		if m.hasPlace {
			<-m.places
		}
	}()
	metered := func(tx *Tx) error {
		tx.meter = m
		if err := tx.glimpseHead(); err != nil {
			return err
		}
		return fn(tx)
	}
	err := db.Read(ctx, metered)
	if !m.stopped { // the error does not show that, since fn may have dropped it
		return err
	}

	select {
	case m.places <- struct{}{}:
		m.hasPlace = true
	case <-ctx.Done():
		return ctx.Err()
	}
	return db.Read(ctx, metered)
}
