// Package search ranks English texts for a query, by BM25 over word stems.
//
// A text's weights depend only on that text, so they can be stored once and
// stay valid as other texts are added and removed.
package search

import (
	"cmp"
	"math"
	"slices"

	"prodsec/rules/spell"
)

const (
	saturation   = 1.2 // BM25's k1
	lengthEffect = 0.6 // BM25's b
	// usualLength, in words, replaces the average length that BM25 would use.
	usualLength = 200
	titleWeight = 3
	maxWord     = 40
	// maxDistinct is more terms than a megabyte of prose has. It limits the cost of a file of hashes.
	maxDistinct = 20000
)

// Terms returns the stems of a text's words, in order and with repeats. It skips stop words.
func Terms(text string) []string {
	var terms []string
	stems := map[string]string{} // stemming is slow, and words repeat
	for _, word := range spell.Words(text) {
		stem, known := stems[word]
		if !known && len(word) <= maxWord && !spell.IsStopWord(word) {
			stem = spell.Stem(word)
			stems[word] = stem
		}
		if stem != "" {
			terms = append(terms, stem)
		}
	}
	return terms
}

// Weights says how much a text is about each of its terms.
func Weights(title, body string) map[string]float64 {
	weights := map[string]float64{}
	terms := Terms(body)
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
	// Terms is how many of the query's terms the text has.
	Terms int
}

// Rank scores texts, best first. postings has the hits for each term, and texts is the number of texts searched.
func Rank(postings [][]Hit, texts int) []Hit {
	var ranked []Hit
	position := map[int]int{} // of each item in ranked
	for _, hits := range postings {
		rarity := inverseFrequency(len(hits), texts)
		for _, hit := range hits {
			i, seen := position[hit.Item]
			if !seen {
				i = len(ranked)
				position[hit.Item] = i
				ranked = append(ranked, Hit{Item: hit.Item})
			}
			ranked[i].Score += rarity * hit.Score
			ranked[i].Terms++
		}
	}
	Sort(ranked)
	return ranked
}

// inverseFrequency is BM25's IDF: it is higher for a term that fewer of the texts have.
func inverseFrequency(withTerm, texts int) float64 {
	return math.Log(1 + (float64(texts-withTerm)+0.5)/(float64(withTerm)+0.5))
}

// Sort puts the best hit first. Among equal scores, the newest comes first.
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
