package cli

import (
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// A process is idle if it allocates less than idleBytes in idleTime.
	idleTime  = 2 * time.Second
	idleBytes = 512 << 10
	// worthFreeing is how much it must have allocated since its memory was last given back.
	worthFreeing = 4 << 20
)

// freeMemoryWhenIdle never returns. Left alone, Go keeps the garbage of a burst of work for minutes.
func freeMemoryWhenIdle() {
	var watch idleWatch
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	for range time.Tick(idleTime) {
		metrics.Read(allocated)
		if watch.shouldFree(allocated[0].Value.Uint64()) {
			debug.FreeOSMemory()
		}
	}
}

// An idleWatch follows the total of bytes that the process has allocated.
type idleWatch struct{ atLastLook, atLastFree uint64 }

// shouldFree is true once after each burst of work, when that has ended.
func (w *idleWatch) shouldFree(allocated uint64) bool {
	isIdle := allocated-w.atLastLook < idleBytes
	w.atLastLook = allocated
	if !isIdle || allocated-w.atLastFree < worthFreeing {
		return false
	}
	w.atLastFree = allocated
	return true
}
