package route

import (
	"slices"

	"prodsec/tools/question"
)

// isForeign reports whether most of a question's words are unknown, as in another language.
func (r *Router) isForeign(q question.Question) bool {
	const fewest = 3 // two rare words do not make a language
	known, unknown := r.countWords(q)
	return unknown > known && (unknown >= fewest || q.Has(question.Product))
}

// MayBeForeign reports whether a question is in another language, or is too short to tell and has no known word.
func (r *Router) MayBeForeign(q question.Question) bool {
	known, unknown := r.countWords(q)
	return known == 0 && unknown > 0 || r.isForeign(q)
}

// countWords counts the words that the examples have, and those that they lack. A name is neither.
func (r *Router) countWords(q question.Question) (known, unknown int) {
	for i, word := range q.Words {
		v, _ := q.ValueAt(i)
		switch {
		case tokenOf(v) != "":
		case v.Kind != "" || r.model().Vocabulary.IsCommon(word.Text):
			known++
		default:
			unknown++
		}
	}
	return known, unknown
}

// IsUsual reports whether a word is usual in the questions for a tool.
func (r *Router) IsUsual(tool, word string) bool {
	return slices.ContainsFunc(r.intents, func(in intent) bool { return in.tool.Name == tool && r.usualFor(in)(word) })
}
