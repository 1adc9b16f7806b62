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

// A pass pairs the known findings that are eligible with the results that have the same keys.
type pass struct {
	isEligible func(*Known) bool
	// keep picks the keys that are compared. It returns false if one that it needs is missing.
	keep func(hashes) (hashes, bool)
	// keysOf is for a pass that does not compare a result's own keys.
	keysOf func(*Result) hashes
}

func byAll(k hashes) (hashes, bool)     { return k, true }
func byPlace(hashes) (hashes, bool)     { return hashes{}, true }
func byCode(k hashes) (hashes, bool)    { return hashes{Code: k.Code}, k.Code != 0 }
func byMessage(k hashes) (hashes, bool) { return hashes{Message: k.Message}, true }

func byFingerprint(k hashes) (hashes, bool) {
	return hashes{Fingerprint: k.Fingerprint}, k.Fingerprint != 0
}

func byFingerprintAndCode(k hashes) (hashes, bool) {
	return hashes{Fingerprint: k.Fingerprint, Code: k.Code}, k.Fingerprint != 0
}

func byCodeAndMessage(k hashes) (hashes, bool) { return hashes{Code: k.Code, Message: k.Message}, true }

// Pair returns, for each result, the index of the known finding that it is, or [Unpaired]. No index is given twice.
//
// Only results of the same rule and path are paired. A reviewer's decision passes only to the very same code.
func Pair(known []Known, results []Result) []int {
	p := pairing{known: known, results: results, pairs: make([]int, len(results)), taken: make([]bool, len(known))}
	for i := range p.pairs {
		p.pairs[i] = Unpaired
	}
	for _, next := range slices.Concat(currentPasses(), formerPasses()) {
		p.run(next)
	}
	return p.pairs
}

// currentPasses go from the most evidence to the least.
func currentPasses() []pass {
	isPresent := func(k *Known) bool { return !k.Keys.isFormer() && !k.Gone }
	isGone := func(k *Known) bool { return !k.Keys.isFormer() && k.Gone }
	isOpen := func(k *Known) bool { return isPresent(k) && !k.Excused }

	var passes []pass
	for _, keep := range []func(hashes) (hashes, bool){byAll, byFingerprintAndCode, byCodeAndMessage, byCode} {
		passes = append(passes, pass{isEligible: isPresent, keep: keep}, pass{isEligible: isGone, keep: keep})
	}
	return append(passes,
		pass{isEligible: isOpen, keep: byFingerprint},
		pass{isEligible: isGone, keep: byFingerprint},
		pass{isEligible: isOpen, keep: byMessage},
	)
}

// formerPasses pair the findings of an earlier release as it did. It hashed a message after hiding parts of it,
// so a message that differs here says nothing.
func formerPasses() []pass {
	isPresent := func(k *Known) bool { return k.Keys.isFormer() && !k.Gone }
	isGone := func(k *Known) bool { return k.Keys.isFormer() && k.Gone }
	needsNoCode := func(k *Known) bool { return isPresent(k) && (!k.Excused || k.Keys.Code == 0) }
	needsOnlyPlace := func(k *Known) bool { return needsNoCode(k) && k.Keys.edition != missedEdition }
	outline := func(r *Result) hashes {
		return hashes{Fingerprint: r.former.fingerprint, Code: r.former.outline, Message: r.former.message}
	}
	assignment := func(r *Result) hashes { return hashes{Code: r.former.assignment} }
	bareSecret := func(r *Result) hashes { return hashes{Code: r.former.bareSecret} }

	var passes []pass
	for _, next := range []pass{
		{keep: byFingerprintAndCode, keysOf: outline},
		{keep: byCodeAndMessage, keysOf: outline},
		{keep: byFingerprint, keysOf: outline},
		{keep: byCode, keysOf: outline},
		{keep: byCode, keysOf: assignment},
		{keep: byCode, keysOf: bareSecret},
	} {
		passes = append(passes, pass{isPresent, next.keep, next.keysOf}, pass{isGone, next.keep, next.keysOf})
	}
	return append(passes, pass{needsNoCode, byMessage, outline}, pass{isEligible: needsOnlyPlace, keep: byPlace})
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
	keys  hashes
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
func (p *pairing) run(by pass) {
	var before, now []candidate
	for i := range p.known {
		keys, ok := by.keep(p.known[i].Keys.hashes)
		if ok && !p.taken[i] && by.isEligible(&p.known[i]) {
			before = append(before, candidate{&p.known[i].Identity, keys, i})
		}
	}
	if len(before) == 0 {
		return
	}
	for i := range p.results {
		if p.pairs[i] != Unpaired {
			continue
		}
		all := p.results[i].Keys.hashes
		if by.keysOf != nil {
			all = by.keysOf(&p.results[i])
		}
		if keys, ok := by.keep(all); ok {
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
