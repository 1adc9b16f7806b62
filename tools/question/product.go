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
	// joined and initials are what one word can stand for. Each is empty if the name is too short for that.
	joined, initials string
}

func newProductName(p ProductName) productName {
	name := productName{ProductName: p, words: spell.Words(p.Name)}
	if len(name.words) > 1 {
		name.joined = strings.Join(name.words, "")
	}
	if len(name.words) > 2 {
		name.initials = spell.Initials(name.words)
	}
	return name
}

func (p ProductName) value() Value {
	return Value{Kind: Product, Name: p.ID, Title: p.Name, Detail: p.Version}
}

func (p ProductName) valueUpTo(end int) Value {
	v := p.value()
	v.To = end
	return v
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
	for i := range r.products {
		p := &r.products[i]
		m := r.bestMatch(&q, at, p)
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

// bestMatch tries the word at a position as each word of a name that has its first letter.
func (r *Reader) bestMatch(q *Question, at int, p *productName) match {
	word := q.Words[at].Text
	if word == p.joined {
		return match{words: 1, whole: true, distinctive: !r.language.IsCommon(word)}
	}

	if word == p.initials && !r.language.IsGeneral(word) {
		return match{words: 1, distinctive: true}
	}

	var best match
	for start, nameWord := range p.words {
		if nameWord[0] != word[0] {
			continue
		}
		m := r.matchFrom(q, at, p.words[start:])
		if m.words == 0 {
			continue
		}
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

// matchFrom matches a name with the words from a position on, as far as they agree.
func (r *Reader) matchFrom(q *Question, at int, name []string) match {
	var m match
	skipped := false
	for _, nameWord := range name {
		word, next := q.WordAt(at+m.words), q.WordAt(at+m.words+1)
		endsAtMark := word.AfterMark && m.words > 0 && (skipped || word.Text != nameWord)
		if word.Text == "" || endsAtMark {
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
