package store

import (
	"sync"
	"testing"
	"time"
)

// SQLite refuses a checkpoint at once, without waiting, while another process makes one.
func TestScrubWaitsForAnotherProcessesCheckpoint(t *testing.T) {
	t.Parallel()
	f := openSQLite(t)
	other := openAt(t, f.address)
	checkpoint := func(c *connection) error {
		var busy, frames, moved int
		return c.one(t.Context(), "PRAGMA wal_checkpoint(PASSIVE)", nil, &busy, &frames, &moved)
	}

	stop := make(chan struct{})
	var running sync.WaitGroup
	defer running.Wait()
	defer close(stop)
	running.Go(func() {
		for {
			select {
			case <-stop:
				return
			case <-time.After(50 * time.Microsecond):
			}
			if err := other.writer.use(t.Context(), checkpoint); err != nil {
				t.Error(err)
			}
		}
	})
	for range 20 {
		must(t, f.Scrub(t.Context()))
	}
}
