package scan

import "slices"

// maxLookups is the most keys that one query asks for.
const maxLookups = 5000

// A cache asks the database for each key only once. A key that the database lacks has the zero value.
type cache[V any] struct {
	load   func(keys []string) (map[string]V, error)
	values map[string]V
}

func newCache[V any](load func(keys []string) (map[string]V, error)) cache[V] {
	return cache[V]{load: load, values: map[string]V{}}
}

func (c cache[V]) get(key string) (V, error) {
	err := c.preload([]string{key})
	return c.values[key], err
}

// preload loads many keys in few queries.
func (c cache[V]) preload(keys []string) error {
	var missing []string
	for _, key := range keys {
		if _, isLoaded := c.values[key]; !isLoaded {
			missing = append(missing, key)
		}
	}
	slices.Sort(missing)

	for batch := range slices.Chunk(slices.Compact(missing), maxLookups) {
		found, err := c.load(batch)
		if err != nil {
			return err
		}
		for _, key := range batch {
			c.values[key] = found[key]
		}
	}
	return nil
}
