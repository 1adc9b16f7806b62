// Package search ranks English texts for a query, by BM25 over word stems.
//
// A text's weights depend on that text alone, so they can be stored once and
// never worked out again as other texts come and go.
package search

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/kljensen/snowball/english"

	"prodsec/rules/spell"
)

const (
	saturation   = 1.2
	lengthEffect = 0.6
	// usualLength, in words, stands in for the average that BM25 would use.
	usualLength = 200
	titleWeight = 3
	maxWord     = 40
	// maxDistinct is more than a megabyte of prose has, and bounds the cost of a file of hashes.
	maxDistinct = 20000
	maxTerms    = 24
)

// chatter is how people frame a question. It says nothing of the subject.
var chatter = Terms(`please pls hey hi thanks anyone someone anybody tell show find search look give know need want get got go make way best good proper right
	supposed would could shall may might must us ok okay also really quick question help say says said about anything something around use`)

// Terms are the stems of a text's words, in order and with repeats, less the commonest.
func Terms(text string) (terms []string) {
	stems := map[string]string{}
	for _, word := range spell.Words(text) {
		if _, known := stems[word]; !known && len(word) <= maxWord && !english.IsStopWord(word) {
			stems[word] = english.Stem(word, true)
		}
		if stem := stems[word]; stem != "" {
			terms = append(terms, stem)
		}
	}
	return terms
}

// A Query is the first distinct terms of a question.
type Query struct {
	Terms []string
	// Vague means that the question has nothing but framing, which then has to do for its terms.
	Vague bool
}

// NewQuery leaves out chatter, and the terms with which people frame this kind of search.
func NewQuery(question string, framing []string) (q Query) {
	all := Terms(question)
	subject := slices.DeleteFunc(slices.Clone(all), func(term string) bool { return slices.Contains(chatter, term) || slices.Contains(framing, term) })
	if q.Vague = len(subject) == 0; q.Vague {
		subject = all
	}
	for _, term := range subject {
		if len(q.Terms) < maxTerms && !slices.Contains(q.Terms, term) {
			q.Terms = append(q.Terms, term)
		}
	}
	return q
}

// IsClose reports whether the best of the ranked hits has most of the terms.
func (q Query) IsClose(ranked []Hit) bool {
	return !q.Vague && len(ranked) > 0 && 5*ranked[0].Terms >= 3*len(q.Terms)
}

// Weights says how much a text is about each of its terms.
func Weights(title, body string) map[string]float64 {
	weights, terms := map[string]float64{}, Terms(body)
	for _, term := range terms {
		if len(weights) < maxDistinct || weights[term] > 0 {
			weights[term]++
		}
	}
	damping := 1 - lengthEffect + lengthEffect*float64(len(terms))/usualLength
	for term := range weights {
		weights[term] /= damping
	}
	for _, term := range Terms(title) {
		weights[term] += titleWeight
	}
	for term, count := range weights {
		weights[term] = count * (saturation + 1) / (count + saturation)
	}
	return weights
}

// A Hit is a numbered text, with its weight for one term or its score for a query.
type Hit struct {
	Item  int
	Score float64
	// Terms counts those of the query that it has.
	Terms int
}

// Rank scores texts, best first. postings has the hits for each term, among so many texts in all.
func Rank(postings [][]Hit, texts int) (ranked []Hit) {
	place := map[int]int{}
	for _, hits := range postings {
		rarity := math.Log(1 + (float64(texts-len(hits))+0.5)/(float64(len(hits))+0.5))
		for _, hit := range hits {
			i, seen := place[hit.Item]
			if !seen {
				i, place[hit.Item], ranked = len(ranked), len(ranked), append(ranked, Hit{Item: hit.Item})
			}
			ranked[i].Score += rarity * hit.Score
			ranked[i].Terms++
		}
	}
	Sort(ranked)
	return ranked
}

// Sort puts the best first and, of equals, the newest.
func Sort(hits []Hit) {
	slices.SortFunc(hits, func(a, b Hit) int { return cmp.Or(cmp.Compare(b.Score, a.Score), b.Item-a.Item) })
}

// Relevant drops the sorted hits that score under a share of the best.
func Relevant(ranked []Hit, share float64) []Hit {
	if end := slices.IndexFunc(ranked, func(h Hit) bool { return h.Score < share*ranked[0].Score }); end >= 0 {
		return ranked[:end]
	}
	return ranked
}

// Passage finds the part of a Markdown text that is most about the terms: a heading or a paragraph,
// and what follows it, to about size bytes. It also returns the number of its first line.
func Passage(text string, terms []string, size int) (passage string, line int) {
	lines := strings.Split(text, "\n")
	best, bestScore := 0, 0.0
	for start := 0; start < len(lines); {
		end := start + 1
		for end < len(lines) && !strings.HasPrefix(lines[end], "#") && (lines[end-1] != "" || end-start <= 2) {
			end++
		}
		heading, body := "", strings.Join(lines[start:end], "\n")
		if strings.HasPrefix(body, "#") {
			heading = lines[start]
		}
		weights, score := Weights(heading, body), 0.0
		for _, term := range terms {
			score += weights[term]
		}
		if score > bestScore {
			best, bestScore = start, score
		}
		start = end
	}
	passage = strings.Join(lines[best:], "\n")
	if len(passage) > size {
		cut := strings.LastIndex(passage[:size], "\n")
		if cut < size/2 {
			cut = size
		}
		passage = strings.ToValidUTF8(passage[:cut], "") + " …"
	}
	return strings.TrimSpace(passage), best + 1
}
