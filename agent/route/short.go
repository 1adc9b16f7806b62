package route

import (
	"maps"
	"slices"
	"strings"
)

// A question of a few words gives the classifier little to go on, so another tool's examples could take it over.
// If it is one of the examples, word for word, it goes to that example's intent.

const (
	maxShortWords = 3
	// shortFillings is how often each is filled in, since a placeholder has several kinds of stand-in.
	shortFillings = 12
)

// shortExamples has the keys of each intent's short examples, sorted. A key that two intents share is left out.
type shortExamples [][]string

func newShortExamples(intents []intent, v *vocabulary) shortExamples {
	const shared = -1
	filler := newFiller(v)
	owners := map[string]int{}
	for i, in := range intents {
		for _, q := range filler.questions(strings.Repeat(shortLines(in.Examples), shortFillings)) {
			s := v.features(q)
			key := shortKey(s)
			owner, isTaken := owners[key]
			if isTaken && owner != i || slices.Contains(s.words, unknownWord) {
				owners[key] = shared
			} else {
				owners[key] = i
			}
		}
	}

	short := make(shortExamples, len(intents))
	for _, key := range slices.Sorted(maps.Keys(owners)) {
		if owner := owners[key]; owner != shared {
			short[owner] = append(short[owner], key)
		}
	}
	return short
}

func shortLines(examples string) string {
	var lines strings.Builder
	for line := range strings.SplitSeq(examples, "\n") {
		if len(strings.Fields(line)) <= maxShortWords {
			lines.WriteString(line + "\n")
		}
	}
	return lines.String()
}

func shortKey(s sample) string { return strings.Join(s.words, "|") }

// favour moves most of the probability to the intent that has s as a short example, if one does.
func (short shortExamples) favour(s sample, probabilities []float32) {
	const share = 0.8
	key := shortKey(s)
	owner := slices.IndexFunc(short, func(keys []string) bool { return contains(keys, key) })
	if owner < 0 {
		return
	}
	for i := range probabilities {
		probabilities[i] *= 1 - share
	}
	probabilities[owner] += share
}
