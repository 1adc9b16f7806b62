package question

import "testing"

// Which of two values a phrase gave would depend on the order of a map.
func TestNoPhraseHasTwoMeanings(t *testing.T) {
	meanings := map[string]string{}
	for heading, phrases := range readSections(phrasesFile) {
		for _, phrase := range phrases {
			for _, key := range keysOf(phrase) {
				if other, ok := meanings[key]; ok && other != heading {
					t.Errorf("%s is both %s and %s", key, heading, other)
				}
				meanings[key] = heading
			}
		}
	}
}
