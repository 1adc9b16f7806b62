package sarif

import (
	"cmp"
	"slices"
	"strings"
)

// A Known is a finding from earlier runs of the same tool and scope.
type Known struct {
	Identity
	// Gone is set if it has been closed as fixed.
	Gone bool
	// Excused is set if a reviewer has accepted it, or called it a false positive.
	Excused bool
}

// Unpaired stands for a result that no known finding matches.
const Unpaired = -1

// A match is what must be equal for two results to be paired in one pass.
type match struct {
	rule, path string
	keys       Keys
}

// A pass pairs by the keys that it keeps. It returns false for a result that lacks what it needs.
type pass func(Keys) (Keys, bool)

// passes go from the most evidence to the least.
var passes = []pass{
	func(k Keys) (Keys, bool) { return k, true },
	func(k Keys) (Keys, bool) { return Keys{Fingerprint: k.Fingerprint, Code: k.Code}, k.Fingerprint != 0 },
	func(k Keys) (Keys, bool) { return Keys{Code: k.Code, Message: k.Message}, k.Code != 0 },
	func(k Keys) (Keys, bool) { return Keys{Fingerprint: k.Fingerprint}, k.Fingerprint != 0 },
	func(k Keys) (Keys, bool) { return Keys{Code: k.Code}, k.Code != 0 },
}

func byMessage(k Keys) (Keys, bool) { return Keys{Message: k.Message}, true }

// Pair returns, for each result, the index of the known finding that it is, or [Unpaired]. No index is given twice.
//
// Only results of the same rule and path are paired, and never by their line alone. A message alone is weak evidence,
// so by that only an open finding is paired with different code: a reviewer's decision does not pass to new code.
func Pair(known []Known, results []Result) []int {
	p := pairing{known: known, results: results, pairs: make([]int, len(results)), taken: make([]bool, len(known))}
	for i := range p.pairs {
		p.pairs[i] = Unpaired
	}
	isPresent := func(k Known) bool { return !k.Gone }
	isGone := func(k Known) bool { return k.Gone }
	for _, keysOf := range passes {
		p.run(keysOf, isPresent)
		p.run(keysOf, isGone)
	}

	// CodeQL's fingerprint changes with an edit just below the line, and it often gives no code.
	p.run(byMessage, func(k Known) bool { return !k.Gone && (!k.Excused || k.Keys.Code == 0) })
	p.run(byMessage, func(k Known) bool { return k.Gone && k.Keys.Code == 0 })
	return p.pairs
}

type pairing struct {
	known   []Known
	results []Result
	pairs   []int
	taken   []bool
}

// A candidate is a known finding or a result, at its index.
type candidate struct {
	*Identity
	keys  Keys
	index int
}

func compareMatch(a, b candidate) int {
	if a.keys != b.keys {
		return cmp.Or(
			cmp.Compare(a.keys.Fingerprint, b.keys.Fingerprint),
			cmp.Compare(a.keys.Code, b.keys.Code),
			cmp.Compare(a.keys.Message, b.keys.Message),
		)
	}
	if a.Path != b.Path {
		return strings.Compare(a.Path, b.Path)
	}
	return strings.Compare(a.Rule, b.Rule)
}

func compareMatchAndLine(a, b candidate) int {
	return cmp.Or(compareMatch(a, b), cmp.Compare(a.Line, b.Line), cmp.Compare(a.index, b.index))
}

// run pairs what is still unpaired. It sorts both sides, so that equals are neighbours, in line order.
func (p *pairing) run(keysOf pass, isEligible func(Known) bool) {
	var before, now []candidate
	for i := range p.known {
		keys, ok := keysOf(p.known[i].Keys)
		if ok && !p.taken[i] && isEligible(p.known[i]) {
			before = append(before, candidate{&p.known[i].Identity, keys, i})
		}
	}
	if len(before) == 0 {
		return
	}
	for i := range p.results {
		keys, ok := keysOf(p.results[i].Keys)
		if ok && p.pairs[i] == Unpaired {
			now = append(now, candidate{&p.results[i].Identity, keys, i})
		}
	}
	slices.SortFunc(before, compareMatchAndLine)
	slices.SortFunc(now, compareMatchAndLine)

	for len(before) > 0 && len(now) > 0 {
		switch order := compareMatch(before[0], now[0]); {
		case order < 0:
			before = before[1:]
		case order > 0:
			now = now[1:]
		default:
			m, n := countEquals(before), countEquals(now)
			p.pairEquals(before[:m], now[:n])
			before, now = before[m:], now[n:]
		}
	}
}

// countEquals counts the candidates that match the first.
func countEquals(sorted []candidate) int {
	n := 1
	for n < len(sorted) && compareMatch(sorted[0], sorted[n]) == 0 {
		n++
	}
	return n
}

// pairEquals pairs in line order. If one side has more, it first pairs those that are on the same line, so that
// removing one of several equals does not shift the decisions about the rest.
func (p *pairing) pairEquals(before, now []candidate) {
	if len(before) != len(now) {
		before, now = p.pairUnmoved(before, now)
	}
	if len(before) > len(now) {
		before = p.preferOpen(before, len(now))
	}
	for i := range min(len(before), len(now)) {
		p.pair(before[i], now[i])
	}
}

// pairUnmoved returns those that it has not paired.
func (p *pairing) pairUnmoved(before, now []candidate) (restBefore, restNow []candidate) {
	for len(before) > 0 && len(now) > 0 {
		switch {
		case before[0].Line < now[0].Line:
			restBefore = append(restBefore, before[0])
			before = before[1:]
		case before[0].Line > now[0].Line:
			restNow = append(restNow, now[0])
			now = now[1:]
		default:
			p.pair(before[0], now[0])
			before, now = before[1:], now[1:]
		}
	}
	return append(restBefore, before...), append(restNow, now...)
}

// preferOpen leaves out excused findings while there are more than n. Nothing tells which of them remain,
// and an open finding must not be closed on a guess.
func (p *pairing) preferOpen(before []candidate, n int) []candidate {
	surplus := len(before) - n
	var kept []candidate
	for _, c := range before {
		if surplus > 0 && p.known[c.index].Excused {
			surplus--
			continue
		}
		kept = append(kept, c)
	}
	return kept
}

func (p *pairing) pair(known, result candidate) {
	p.pairs[result.index] = known.index
	p.taken[known.index] = true
}
