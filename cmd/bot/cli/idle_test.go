package cli

import (
	"slices"
	"testing"
)

func TestMemoryIsFreedOnceAfterEachBurstOfWork(t *testing.T) {
	var (
		watch   idleWatch
		freedAt []int
	)
	for look, megabytes := range []uint64{10, 20, 20, 20, 21, 21, 30, 40, 40, 40} {
		if watch.shouldFree(megabytes << 20) {
			freedAt = append(freedAt, look)
		}
	}
	if want := []int{2, 8}; !slices.Equal(freedAt, want) {
		t.Errorf("freed at the looks %v, want %v", freedAt, want)
	}
}
