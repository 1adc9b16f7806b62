package search

import (
	"slices"
	"testing"
)

func TestWordFormsAreOneTerm(t *testing.T) {
	a := Terms("Logging the encrypted policies")
	b := Terms("logs: encryption policy")
	if len(a) != 3 || !slices.Equal(a, b) {
		t.Errorf("%q and %q", a, b)
	}
}

func TestRareTermsAndTitlesRankFirst(t *testing.T) {
	texts := []struct{ title, body string }{
		{"Access", "access access"},
		{"Other", "access to buckets"},
		{"Buckets", "access"},
		{"Other", "nothing"},
	}
	query := NewQuery("please find bucket access", nil)
	postings := make([][]Hit, len(query.Terms))
	for item, text := range texts {
		for i, term := range query.Terms {
			if weight := Weights(text.title, text.body)[term]; weight > 0 {
				postings[i] = append(postings[i], Hit{Item: item, Score: weight})
			}
		}
	}

	ranked := Rank(postings, len(texts))
	if len(ranked) != 3 || ranked[0].Item != 2 || ranked[1].Item != 1 {
		t.Fatalf("ranked as %+v", ranked)
	}
	if !query.IsClose(ranked) || query.IsClose(ranked[2:]) {
		t.Errorf("only a hit with both terms should be close: %+v", ranked)
	}
}

func TestPassageBeginsAtItsHeading(t *testing.T) {
	const text = "# Guide\n\nOn keys.\n\n" +
		"## Rotating keys\n\nDo it yearly.\n\n" +
		"## Other\n\nMore words than there is room for."
	passage, line := Passage(text, Terms("key rotation"), 40)
	if passage != "## Rotating keys\n\nDo it yearly.\n …" || line != 5 {
		t.Errorf("line %d: %q", line, passage)
	}
}
