// Package phrase finds phrases in a document, and tells whether the document states them, denies them or only
// mentions them. It reads English, as Markdown or as the plain text of a PDF, a Word file or a diagram.
package phrase

import (
	"slices"
	"strings"
	"unicode"
)

// A Set is some phrases, ready to be searched for. A phrase matches whole words, in any letter case, in the
// singular or the plural, and across hyphens and line breaks. One that is a single word in capitals, such as REST,
// matches only in capitals. One with a path, such as GET /api, matches only as it is written.
type Set struct {
	phrases  map[string]string // as they were given, by key
	prefixes map[string]bool   // the keys of their first words
}

// NewSet prepares phrases. It ignores one that has no word in it.
func NewSet(phrases ...string) *Set {
	s := &Set{phrases: map[string]string{}, prefixes: map[string]bool{}}
	for _, phrase := range phrases {
		key := ""
		for _, w := range splitWords(phrase, 0, len(phrase)) {
			key = strings.TrimPrefix(key+" "+w.key, " ")
			s.prefixes[key] = true
		}
		if key != "" {
			s.phrases[key] = phrase
		}
	}
	return s
}

// HasWords reports whether a phrase can match anything.
func HasWords(phrase string) bool { return len(splitWords(phrase, 0, len(phrase))) > 0 }

// A Match is one place where a text has a phrase.
type Match struct {
	// Phrase is as it was given to [NewSet].
	Phrase string
	// Start and End are the phrase's byte offsets in the text.
	Start, End int
	// Quote is the sentence around it, cut to at most [MaxQuote] bytes. It is an exact part of the text.
	Quote  string
	Stance Stance
	// InHeading means that the sentence is a heading.
	InHeading bool
	// InCode means that it is in a fenced block of Markdown.
	InCode bool
	// Claimed means that the sentence says it of the document's own subject, as "our service uses" does.
	Claimed bool
	// Foreign means that the sentence gives it to someone else, as "GitHub's API" and "calls the API of" do.
	Foreign bool
}

// Find returns the matches in the order of the text, whatever their stance. Of two that overlap, it takes the first,
// and then the longer. It does not look in addresses or in HTML comments.
func (t *Text) Find(set *Set) []Match {
	var matches []Match
	for _, s := range t.sentences {
		if !set.mayBeIn(t.text, s) {
			continue
		}
		words := splitWords(t.text, s.start, s.end)
		for i := 0; i < len(words); {
			phrase, n := set.longest(t.text, words[i:])
			if n > 0 {
				matches = append(matches, t.match(s, words, i, i+n, phrase))
			}
			i += max(n, 1)
		}
	}
	return matches
}

func (t *Text) match(s sentence, words []word, from, to int, phrase string) Match {
	start, end := words[from].start, words[to-1].end
	at := place{Text: t, phrase: phrase, sentence: s, words: words, from: from, to: to}
	return Match{
		Phrase:    phrase,
		Start:     start,
		End:       end,
		Quote:     quote(t.text, s, start, end),
		Stance:    at.stance(),
		InHeading: s.isHeading,
		InCode:    s.inCode,
		Claimed:   at.isClaimed(),
		Foreign:   at.isForeign(),
	}
}

// mayBeIn is a quick test that allocates little, since most sentences have none of the phrases.
func (s *Set) mayBeIn(text string, in sentence) bool {
	for w := range eachWord(text, in.start, in.end) {
		if w.continues || s.prefixes[w.key] {
			return true
		}
	}
	return false
}

// longest returns the longest phrase with which words begin, and how many of them it takes.
func (s *Set) longest(text string, words []word) (phrase string, n int) {
	var extend func(prefix string, next int)
	try := func(key string, taken int) {
		if found, ok := s.phrases[key]; ok && taken > n && fitsCase(found, text[words[0].start:]) {
			phrase, n = found, taken
		}
		if s.prefixes[key] {
			extend(key+" ", taken)
		}
	}
	extend = func(prefix string, next int) {
		if next == len(words) || next > 0 && words[next].afterStop {
			return
		}
		try(prefix+words[next].key, next+1)
		if next+1 < len(words) && words[next+1].continues {
			try(prefix+keyOf(words[next].lower+words[next+1].lower), next+2)
		}
	}
	extend("", 0)
	return phrase, n
}

// fitsCase takes the text from where the phrase was found.
func fitsCase(phrase, written string) bool {
	isAcronym := !slices.ContainsFunc([]rune(phrase), func(r rune) bool { return !unicode.IsUpper(r) })
	hasPath := strings.Contains(phrase, " /")
	return !isAcronym && !hasPath || strings.HasPrefix(written, phrase)
}
