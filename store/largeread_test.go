package store

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
)

// readMuch reads just enough to be a large read.
func readMuch(tx *Tx) error {
	const query = `
		WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < $1)
		SELECT n, n, n, n, n, n, n, n, n, n FROM numbers`
	var n int
	return tx.each(query, list(largeRead/10), list(&n, &n, &n, &n, &n, &n, &n, &n, &n, &n), func() {})
}

func TestLargeReadsTakeTurnsAndLeaveRoomForSmallOnes(t *testing.T) {
	t.Parallel()
	f := open(t)
	const asked = 2 * readers
	var (
		tried    = make(chan error, 2*asked)
		release  = make(chan struct{})
		finished atomic.Int64
		running  sync.WaitGroup
	)
	holdOpen := func(tx *Tx) error { //nolint:unparam // it drops the error on purpose
		err := readMuch(tx)
		tried <- err
		if err == nil {
			<-release
			finished.Add(1)
		}
		return nil // a read that drops the error must run again all the same
	}
	for range asked {
		running.Go(func() {
			if err := f.ReadInTurn(t.Context(), holdOpen); err != nil {
				t.Error(err)
			}
		})
	}

	held := 0
	for range asked {
		if err := <-tried; err == nil {
			held++
		}
	}
	if held != largeReaders {
		t.Errorf("%d large reads ran at once", held)
	}
	must(t, f.ReadInTurn(t.Context(), func(tx *Tx) error {
		_, err := tx.Head()
		return err
	}))
	f.audit(t, "small")

	ctx, giveUp := context.WithCancel(t.Context())
	err := f.ReadInTurn(ctx, func(tx *Tx) error {
		defer giveUp()
		return readMuch(tx)
	})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("a read that was given up: %v", err)
	}

	close(release)
	running.Wait()
	if finished.Load() != asked || len(f.largeReads) != 0 {
		t.Errorf("%d finished, and %d places are still taken", finished.Load(), len(f.largeReads))
	}
}
