package store

import "prodsec/rules"

// known is what a transaction has learned, and need not ask or work out again.
type known struct {
	// Only a read keeps these, since its snapshot never changes.
	assessments memo[[]assessmentLine] // by product
	erased      memo[[]string]         // the ids of the erased evidence, by assessment

	// These are by their JSON.
	people  memo[rules.Person]
	answers memo[rules.Answers]
}

// maxMemo is how many entries a memo holds before it starts again.
const maxMemo = 2000

// A memo is a map of bounded size. The zero value is empty.
type memo[V any] struct{ entries map[string]V }

func (m *memo[V]) get(key string) (_ V, isKnown bool) {
	value, isKnown := m.entries[key]
	return value, isKnown
}

func (m *memo[V]) keep(key string, value V) {
	if m.entries == nil || len(m.entries) >= maxMemo {
		m.entries = map[string]V{}
	}
	m.entries[key] = value
}
