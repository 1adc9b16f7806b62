package search

import (
	"slices"
	"sync"
)

const maxTerms = 24

// fillerTerms are the words that people put around a question. They say nothing about its subject.
var fillerTerms = sync.OnceValue(func() []string {
	return Terms(`please pls hey hi thanks anyone someone anybody tell show find search look give know need want
		get got go make way best good proper right supposed would could shall may might must us ok okay also really
		quick question help say says said about anything something around use`)
})

// A Query is the first distinct terms of a question.
type Query struct {
	Terms []string
	// Vague means that the question has only filler and framing, so those are its terms.
	Vague bool
}

// NewQuery leaves out filler, and the framing terms that are usual in this kind of search.
func NewQuery(question string, framing []string) Query {
	all := Terms(question)
	subject := slices.DeleteFunc(slices.Clone(all), func(term string) bool {
		return slices.Contains(fillerTerms(), term) || slices.Contains(framing, term)
	})

	q := Query{Vague: len(subject) == 0}
	if q.Vague {
		subject = all
	}
	for _, term := range subject {
		if len(q.Terms) < maxTerms && !slices.Contains(q.Terms, term) {
			q.Terms = append(q.Terms, term)
		}
	}
	return q
}

// IsClose reports whether the best of the ranked hits has at least three fifths of the terms.
func (q Query) IsClose(ranked []Hit) bool {
	return !q.Vague && len(ranked) > 0 && 5*ranked[0].Terms >= 3*len(q.Terms)
}
