package question

import (
	"slices"
	"strings"

	"prodsec/rules/spell"
)

// maxOptions is the most products that one name is said to fit.
const maxOptions = 5

type productName struct {
	ProductName
	words []string
}

func (p ProductName) value() Value {
	return Value{Kind: Product, Name: p.ID, Title: p.Name, Detail: p.Version}
}

// A match is a run of a question's words that spells a run of a name's words. The zero match is none.
type match struct {
	// words counts the question's words, and typos counts those that are misspelt.
	words, typos int
	whole        bool
	// distinctive is set if the run could hardly be anything but a name.
	distinctive bool
}

func (m match) score() int {
	score := 4*m.words - 2*m.typos
	if m.whole {
		score++
	}
	return score
}

// productAt finds the products whose names best match the words from a position on.
// It also reports whether those words are surely a name.
func (r *Reader) productAt(q Question, at int) (found Value, isSure bool) {
	var (
		best    match
		options []Value
	)
	for _, p := range r.products {
		m := r.bestMatch(q, at, p.words)
		if m.score() > best.score() {
			best = m
			options = nil
		}
		if m.words > 0 && m.score() == best.score() && len(options) < maxOptions {
			options = append(options, p.value())
		}
	}
	found = oneOf(options, at+best.words)
	found.Guessed = !best.whole || best.typos > 0
	return found, best.distinctive || best.words > 1 || best.whole && q.Words[at].Capital
}

// bestMatch tries the word at a position as each word of a name.
func (r *Reader) bestMatch(q Question, at int, name []string) match {
	word := q.Words[at].Text
	if len(name) > 1 && word == strings.Join(name, "") {
		return match{words: 1, whole: true, distinctive: !r.language.IsCommon(word)}
	}

	if len(name) > 2 && word == initials(name) && !r.language.IsGeneral(word) {
		return match{words: 1, distinctive: true}
	}

	var best match
	for start := range name {
		m := r.matchFrom(q, at, name[start:])
		m.whole = m.whole && start == 0
		isTooSlight := !m.whole && m.words == 1 &&
			(len(word) < 3 || slices.Contains(genericNouns, word) || isNumeric(word))
		isTooSlight = isTooSlight ||
			!m.whole && spell.IsStopWord(word) // many a long name has "in the"
		isInLongerWord := !m.whole && (q.isInsideChunk(at) || q.isInsideChunk(at+m.words)) // as in "log4j-core"
		if !isTooSlight && !isInLongerWord && m.score() > best.score() {
			best = m
		}
	}
	return best
}

func initials(name []string) string {
	var letters []rune
	for _, word := range name {
		letters = append(letters, []rune(word)[0])
	}
	return string(letters)
}

// matchFrom matches a name with the words from a position on, as far as they agree.
func (r *Reader) matchFrom(q Question, at int, name []string) match {
	var m match
	skipped := false
	for _, nameWord := range name {
		word, next := q.WordAt(at+m.words), q.WordAt(at+m.words+1)
		endsAtMark := word.AfterMark && m.words > 0 && (skipped || word.Text != nameWord)
		if word.Text == "" || endsAtMark || word.Text[0] != nameWord[0] && m.words == 0 {
			return m
		}
		isOrdinary := r.language.IsCommon(word.Text)
		switch {
		case word.Text == nameWord, word.Text == nameWord+"s" && (!isOrdinary || m.words > 0):
			m.words++
			m.distinctive = m.distinctive || !isOrdinary && !isNumeric(word.Text)
		case next.Text != "" && word.Text+next.Text == nameWord:
			m.words += 2
			m.distinctive = true
		case !isOrdinary && isTypoOfName(word.Text, nameWord), m.words > 0 && spell.IsTypo(word.Text, nameWord):
			m.words++
			m.typos++
			m.distinctive = true
		case m.words > 0:
			skipped = true // as in "the IoT hub"
		default:
			return m
		}
	}
	m.whole = !skipped
	return m
}

// isTypoOfName is false for another ending: "planned" is a word of its own, and no typo for "planner".
func isTypoOfName(word, nameWord string) bool {
	return spell.IsTypo(word, nameWord) && word[:len(word)-1] != nameWord[:len(nameWord)-1]
}

func isNumeric(word string) bool { return word != "" && strings.Trim(word, "0123456789.") == "" }

// A Sieve picks, from a large portfolio, the names that a text may mention.
type Sieve struct {
	// pieces are the starts and ends of the text's words. A word with one typo still has one of them.
	pieces []string
	ids    []string
}

// NewSieve returns the sieve for a text.
func NewSieve(text string) Sieve {
	const pieceLength = 3
	var s Sieve
	q := Question{Words: Split(text)}
	for at, word := range q.Words {
		s.ids = append(s.ids, word.chunk, numberedIDAt(q, at).Name)
		if len(word.Text) <= pieceLength {
			s.pieces = append(s.pieces, word.Text)
			continue
		}
		s.pieces = append(s.pieces, word.Text[:pieceLength], word.Text[len(word.Text)-pieceLength:], word.Text)
	}
	slices.Sort(s.pieces)
	s.pieces = slices.Compact(s.pieces)
	return s
}

// Score is higher the more of a name the text has, and highest if it has the id. It is 0 if the text has none of it.
func (s Sieve) Score(id, name string) int {
	if slices.ContainsFunc(s.ids, func(typed string) bool { return typed != "" && strings.EqualFold(typed, id) }) {
		return 1 << 20
	}
	name = strings.ToLower(name)
	letters := 0
	for _, piece := range s.pieces {
		if strings.Contains(name, piece) {
			letters += len(piece)
		}
	}
	if letters == 0 && s.hasInitialsOf(name) {
		return 1
	}
	return 1000 * letters * letters / (len(name) + 1)
}

func (s Sieve) hasInitialsOf(name string) bool {
	hasThreeWords := strings.Count(name, " ")+strings.Count(name, "-") > 1
	return hasThreeWords && slices.Contains(s.pieces, initials(spell.Words(name)))
}
