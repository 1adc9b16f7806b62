package mention

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store"
	"prodsec/tools"
)

type productName struct {
	id    string
	words []string
}

// A match is a run of the sentence's words that spells a run of a name's words. The zero match is none.
type match struct {
	from, to int
	score    int
	// whole is set if the run is all of the name, with no typo.
	whole bool
}

// The parts of a match's score.
const (
	wordScore   = 2 // for each word of the sentence
	typoPenalty = 1
	wholeBonus  = 1
)

// byName finds the products whose names best match the words around number at.
func (f *finder) byName(at, floor int) (Mention, error) {
	if err := f.loadNames(); err != nil {
		return Mention{}, err
	}
	var (
		best match
		ids  []string
	)
	for _, name := range f.names {
		m := f.bestMatch(name.words, at, floor)
		if m.score > best.score {
			best = m
			ids = []string{name.id}
		} else if m.score == best.score && m.score > 0 {
			ids = append(ids, name.id)
		}
	}
	if len(ids) == 0 {
		return Mention{}, nil
	}

	found := Mention{From: best.from, To: best.to, Kind: OfProduct, Guessed: !best.whole}
	for _, id := range ids[:min(len(ids), tools.MaxChoices)] {
		summary, err := f.summary(id)
		if err != nil {
			return Mention{}, err
		}
		found.Products = append(found.Products, summary)
	}
	return found, nil
}

func (f *finder) loadNames() error {
	if f.names != nil {
		return nil
	}
	all, err := f.call.Listings()
	if err != nil {
		return err
	}
	f.names = tools.Convert(all, func(l store.Listing) productName {
		return productName{id: l.ID, words: spell.Words(l.Name)}
	})
	return nil
}

// bestMatch tries the sentence's word number at as each word of a name.
func (f *finder) bestMatch(name []string, at, floor int) match {
	if f.isWithoutSpaces(name, f.Words[at]) {
		return match{from: at, to: at + 1, score: wordScore + wholeBonus, whole: true}
	}
	var best match
	for start, word := range name {
		if word[0] != f.Words[at][0] {
			continue
		}
		if m := f.matchFrom(name, start, at, floor); m.score > best.score {
			best = m
		}
	}
	return best
}

// matchFrom matches name[start:] with the sentence's words from number at, as far as they agree.
// The match must have a distinctive word, or else be the whole name.
func (f *finder) matchFrom(name []string, start, at, floor int) match {
	var hasDistinctive, hasTypo bool
	m := match{from: at, to: at}
	end := start
	for ; end < len(name) && m.to < len(f.Words); end++ {
		used, isTypo := f.matchWord(name[end], m.to)
		if used == 0 {
			break
		}
		hasDistinctive = hasDistinctive || used > 1 || f.isDistinctive(f.Words[m.to])
		m.to += used
		m.score += used * wordScore
		if isTypo {
			hasTypo = true
			m.score -= typoPenalty
		}
	}

	if hasDistinctive { // the common words before it may be the start of the name
		before := commonSuffixLen(f.Words[floor:at], name[:start])
		start -= before
		m.from -= before
		m.score += before * wordScore
	}
	m.whole = !hasTypo && start == 0 && end == len(name)
	if m.whole {
		m.score += wholeBonus
	}

	if hasDistinctive {
		return m
	}
	if m.whole && (len(name) > 1 || f.expectsName(at)) {
		return m
	}
	return match{}
}

// matchWord returns how many of the sentence's words, from number at, spell one word of a name.
func (f *finder) matchWord(word string, at int) (used int, isTypo bool) {
	typed := f.Words[at]
	switch {
	case typed == word:
		return 1, false
	case typed == word+"s" && f.isDistinctive(typed):
		return 1, false
	case at+1 < len(f.Words) && typed+f.Words[at+1] == word:
		return 2, false
	case typed[:len(typed)-1] == word[:len(word)-1]: // "planned" is another word, not a typo for "planner"
		return 0, false
	case f.isDistinctive(typed) && spell.IsTypo(typed, word):
		return 1, true
	default:
		return 0, false
	}
}

// isWithoutSpaces reports whether word is a name of several words, written as one.
func (f *finder) isWithoutSpaces(name []string, word string) bool {
	if len(name) < 2 || !strings.HasPrefix(word, name[0]) || !f.isDistinctive(word) {
		return false
	}
	return rules.NameKey(word) == rules.NameKey(strings.Join(name, " "))
}

// isDistinctive reports whether a word is enough to point to a product: it is not short, common or a number.
func (f *finder) isDistinctive(word string) bool {
	return len(word) > 2 && !slices.Contains(f.Common, word) && strings.Trim(word, "0123456789.") != ""
}

var wordsBeforeAName = []string{"of", "for", "is", "does", "on", "about", "owns", "blocking", "review"}

// expectsName reports whether word number at may be a name although it is not distinctive.
func (f *finder) expectsName(at int) bool {
	return f.allowCommon && at > 0 && slices.Contains(wordsBeforeAName, f.Words[at-1])
}

// commonSuffixLen counts the last words that a and b share.
func commonSuffixLen(a, b []string) int {
	n := 0
	for n < min(len(a), len(b)) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	return n
}
