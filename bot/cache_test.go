package bot

import (
	"errors"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"prodsec/tools"
)

func TestACachedValueIsUsedUntilItsLifetimeEndsOrSomethingChanges(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cache := newTTLCache[int](time.Minute)
		fetches := 0
		slowFetch := func() (int, error) {
			fetches++
			return fetches, tools.Sleep(t.Context(), 10*time.Second)
		}
		expect := func(when string, lastChange time.Time, want int) {
			t.Helper()
			got, err := cache.getOrFetch("key", lastChange, slowFetch)
			if err != nil || got != want {
				t.Errorf("%s: got %d, %v; want %d", when, got, err, want)
			}
		}

		duringFetch := time.Now().Add(time.Second)
		expect("at first", anyTime, 1)
		expect("again", anyTime, 1)
		expect("after a change during the fetch", duringFetch, 2)
		time.Sleep(49 * time.Second)
		expect("59 seconds after the fetch began", duringFetch, 2)
		time.Sleep(time.Second)
		expect("a minute after the fetch began", duringFetch, 3)
	})
}

func TestAFailedFetchIsNotCached(t *testing.T) {
	cache := newTTLCache[int](time.Hour)
	failure := errors.New("no answer")

	_, err := cache.getOrFetch("key", anyTime, func() (int, error) { return 1, failure })
	if !errors.Is(err, failure) {
		t.Errorf("got error %v, want %v", err, failure)
	}
	if value, ok := cache.get("key", anyTime); ok {
		t.Errorf("cached %d", value)
	}
}

func TestAFullSetForgetsItsOldestKey(t *testing.T) {
	set := newTTLSet(time.Hour)
	for i := range maxCacheEntries + 1 {
		set.add(strconv.Itoa(i))
	}

	if set.has("0") {
		t.Error("the oldest key is still there")
	}
	if isNew := set.add("1"); isNew {
		t.Error("the second oldest key was forgotten")
	}
}
