package bot

import (
	"sync"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"
)

const maxCacheEntries = 10_000

// anyTime accepts a cached value for all of its lifetime.
var anyTime time.Time

// A ttlCache keeps values for a limited time. It is safe for concurrent use.
//
// It does not use the library's expirable cache, because that starts a goroutine that never ends, and cannot say how
// old a value is.
type ttlCache[V any] struct {
	ttl time.Duration

	mu      sync.Mutex
	entries *simplelru.LRU[string, cacheEntry[V]]
}

type cacheEntry[V any] struct {
	value V
	asOf  time.Time
}

func newTTLCache[V any](ttl time.Duration) *ttlCache[V] {
	entries, _ := simplelru.NewLRU[string, cacheEntry[V]](maxCacheEntries, nil) // it fails only for a size below 1
	return &ttlCache[V]{ttl: ttl, entries: entries}
}

// get returns key's value, if that dates from after the given time.
func (c *ttlCache[V]) get(key string, after time.Time) (V, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.getLocked(key, after)
}

func (c *ttlCache[V]) getLocked(key string, after time.Time) (V, bool) {
	entry, ok := c.entries.Get(key)
	if !ok || time.Since(entry.asOf) >= c.ttl || !entry.asOf.After(after) {
		var zero V
		return zero, false
	}
	return entry.value, true
}

// put stores a value that was true at the given time.
func (c *ttlCache[V]) put(key string, value V, asOf time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Add(key, cacheEntry[V]{value: value, asOf: asOf})
}

func (c *ttlCache[V]) remove(key string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.entries.Remove(key)
}

// getOrAdd returns key's value, or else stores and returns fallback. Either way, the value's lifetime starts again.
func (c *ttlCache[V]) getOrAdd(key string, fallback V) (value V, added bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	value, found := c.getLocked(key, anyTime)
	if !found {
		value = fallback
	}
	c.entries.Add(key, cacheEntry[V]{value: value, asOf: time.Now()})
	return value, !found
}

// getOrFetch calls fetch unless the cache has a value from after the given time.
// A value dates from the start of its fetch, so a change during the fetch makes it stale.
func (c *ttlCache[V]) getOrFetch(key string, after time.Time, fetch func() (V, error)) (V, error) {
	if value, ok := c.get(key, after); ok {
		return value, nil
	}
	began := time.Now()
	value, err := fetch()
	if err != nil {
		var zero V
		return zero, err
	}
	c.put(key, value, began)
	return value, nil
}

// A ttlSet is a [ttlCache] that has only keys.
type ttlSet struct {
	cache *ttlCache[struct{}]
}

func newTTLSet(ttl time.Duration) ttlSet { return ttlSet{newTTLCache[struct{}](ttl)} }

// add reports whether the key is new.
func (s ttlSet) add(key string) bool {
	_, added := s.cache.getOrAdd(key, struct{}{})
	return added
}

func (s ttlSet) has(key string) bool {
	_, ok := s.cache.get(key, anyTime)
	return ok
}
