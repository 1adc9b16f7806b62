package agent

import (
	"fmt"
	"slices"
	"strings"

	"prodsec/rules/spell"
	"prodsec/tools/question"
)

// stems is the set of the stems of some texts' words.
type stems map[string]bool

func stemsOf(texts ...string) stems {
	found := stems{}
	for _, text := range texts {
		for _, word := range spell.Words(text) {
			found[spell.Stem(word)] = true
		}
	}
	return found
}

func (s stems) has(word string) bool { return s[spell.Stem(word)] }

// courtesy are the words, besides stop words, that add nothing to a request.
var courtesy = strings.Fields("also ahead could go hey hi just kindly let ok okay please pls plz thanks thx want would")

// looseWords returns the words of a question that mean something, and that are in none of its values.
func looseWords(q question.Question) []question.Word {
	var loose []question.Word
	for i, word := range q.Words {
		_, inValue := q.ValueAt(i)
		if !inValue && !spell.IsStopWord(word.Text) && !slices.Contains(courtesy, word.Text) {
			loose = append(loose, word)
		}
	}
	return loose
}

// strangers returns the loose words that are written as names. Each may be a product that prodsec does not know.
func strangers(q question.Question) []question.Word {
	return slices.DeleteFunc(looseWords(q), func(word question.Word) bool { return !word.Capital })
}

// quotes reports whether text has the words of a value, in their order. For a list, it must have every item.
func quotes(text string, value any) bool {
	list, isList := value.([]any)
	if !isList {
		return strings.Contains(spacedWords(text), spacedWords(fmt.Sprint(value)))
	}
	for _, item := range list {
		if !quotes(text, item) {
			return false
		}
	}
	return len(list) > 0
}

// sameWords reports whether two values differ at most in letter case and punctuation.
func sameWords(a, b any) bool { return spacedWords(fmt.Sprint(a)) == spacedWords(fmt.Sprint(b)) }

// spacedWords puts one space around each word, so that a search finds only whole words.
func spacedWords(text string) string { return " " + strings.Join(spell.Words(text), " ") + " " }

// A span is a question's words from one position up to another.
type span struct{ from, to int }

// has counts a value of an earlier question as part of the first words.
func (s span) has(v question.Value) bool { return s.from <= max(v.From, 0) && v.From < s.to }

// clauses cuts a question at each mark, and before each "and".
func clauses(q question.Question) []span {
	var all []span
	from := 0
	for i, word := range q.Words {
		if i > from && (word.AfterMark || word.Text == "and") {
			all = append(all, span{from, i})
			from = i
		}
	}
	return append(all, span{from, len(q.Words)})
}

// within returns the part of a question that is in a span. Its words keep their positions.
func within(q question.Question, s span) question.Question {
	q.Values = slices.DeleteFunc(slices.Clone(q.Values), func(v question.Value) bool { return !s.has(v) })
	q.Words = slices.Clone(q.Words)
	for i := range q.Words {
		if i < s.from || i >= s.to {
			q.Words[i] = question.Word{Text: "the"}
		}
	}
	return q
}
