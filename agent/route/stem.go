package route

import (
	"hash/maphash"
	"strings"
	"sync/atomic"

	"prodsec/rules/spell"
)

type stemmed struct{ word, stem string }

// recentStems is a cache, with one place for each hash. The stemmer is slow, and each tool asks about the same words.
var (
	recentStems [1 << 12]atomic.Pointer[stemmed]
	stemSeed    = maphash.MakeSeed()
)

// stemOf is [spell.Stem].
func stemOf(word string) string {
	place := &recentStems[maphash.String(stemSeed, word)%uint64(len(recentStems))]
	if recent := place.Load(); recent != nil && recent.word == word {
		return recent.stem
	}
	word = strings.Clone(word) // so that it does not keep the whole question
	found := &stemmed{word, spell.Stem(word)}
	place.Store(found)
	return found.stem
}
