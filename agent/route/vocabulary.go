package route

import (
	_ "embed"
	"maps"
	"slices"
	"strings"

	"prodsec/rules/spell"
	"prodsec/tools"
	"prodsec/tools/question"
)

// A vocabulary has the words of the examples, less their placeholders. It implements [question.Language].
// Its lists are sorted, and exported for gob.
type vocabulary struct {
	// Words are those of all examples, and Stems are their stems.
	Words, Stems []string
	// Frequent are the stems of several examples, and General are those of many labels.
	Frequent, General []string
	// Padding has the stems of the paddingWords.
	Padding []string
	// ByLabel has the stems that each label's examples have outside their values. Its questions ignore these words.
	ByLabel map[string][]string
}

const (
	// minFrequent is how many examples make a word frequent.
	minFrequent = 2
	// minGeneral is how many labels make a word general.
	minGeneral = 8
)

func newVocabulary(intents []intent) vocabulary {
	v := vocabulary{ByLabel: map[string][]string{}}
	examples, labels := map[string]int{}, map[string]int{}
	for _, in := range intents {
		own := map[string]int{}
		for _, word := range writtenWords(in) {
			v.Words = append(v.Words, word.Text)
			own[stemOf(word.Text)]++
		}
		for _, stem := range slices.Sorted(maps.Keys(own)) {
			examples[stem] += own[stem]
			labels[stem]++
		}
	}

	v.Words = distinct(v.Words)
	v.Padding = distinct(tools.Convert(strings.Fields(paddingWords), spell.Stem))
	v.Stems = slices.Sorted(maps.Keys(examples))
	for _, stem := range v.Stems {
		if examples[stem] >= minFrequent {
			v.Frequent = append(v.Frequent, stem)
		}
		if labels[stem] >= minGeneral {
			v.General = append(v.General, stem)
		}
	}
	return v
}

// learnUsual notes the words that an intent's questions ignore. A stand-in's words are not among them.
// For a list of products, in which any word may be a filter, one example is not enough.
func (v *vocabulary) learnUsual(in intent, questions []question.Question) {
	written := map[string]bool{}
	for _, word := range writtenWords(in) {
		written[word.Text] = true
	}
	counts := map[string]int{}
	for _, q := range questions {
		for _, run := range q.For(func(string) bool { return false }).Strange() {
			for _, word := range q.Words[run.From:run.To] {
				if written[word.Text] {
					counts[stemOf(word.Text)]++
				}
			}
		}
	}
	for _, stem := range slices.Sorted(maps.Keys(counts)) {
		if counts[stem] >= minFrequent || in.Group != tools.ListsOfProducts {
			v.ByLabel[in.label] = append(v.ByLabel[in.label], stem)
		}
	}
}

func writtenWords(in intent) []question.Word {
	return question.Split(placeholder.ReplaceAllString(in.Examples, " "))
}

func contains(sorted []string, text string) bool {
	_, found := slices.BinarySearch(sorted, text)
	return found
}

// knows reports whether the classifier has learnt a word. The rarest words teach it what an unknown one looks like.
func (v *vocabulary) knows(word string) bool { return contains(v.Frequent, stemOf(word)) }

// IsCommon implements [question.Language].
func (v *vocabulary) IsCommon(word string) bool {
	return spell.IsStopWord(word) || contains(v.Stems, stemOf(word)) || contains(v.Padding, stemOf(word))
}

// IsGeneral implements [question.Language].
func (v *vocabulary) IsGeneral(word string) bool {
	return spell.IsStopWord(word) || contains(v.General, stemOf(word))
}

// isOrdinary reports whether a word is general, or is padding.
func (v *vocabulary) isOrdinary(word string) bool {
	return v.IsGeneral(word) || contains(v.Padding, stemOf(word))
}

// Correct implements [question.Language].
func (v *vocabulary) Correct(word string) string {
	if v.IsCommon(word) {
		return word
	}
	for _, known := range v.Words {
		if spell.IsTypo(word, known) && !mayBeAnotherWord(word, known) && v.knows(known) {
			return known
		}
	}
	return word
}

// mayBeAnotherWord reports whether two short words differ in one letter, as "react" and "reach" do.
// To correct such a word could hide a condition.
func mayBeAnotherWord(word, known string) bool {
	const longest = 6
	edits, _ := spell.Distance(word, known)
	return len(word) <= longest && len(word) == len(known) && edits == 1
}

// paddingWords put no condition on anything. Any question ignores them, and stop words too.
//
//go:embed padding.txt
var paddingWords string

// usualFor returns a test of whether a word is usual in the examples of one of these labels.
func (v *vocabulary) usualFor(labels ...string) func(word string) bool {
	return func(word string) bool {
		stem := stemOf(word)
		hasStem := func(label string) bool { return contains(v.ByLabel[label], stem) }
		return spell.IsStopWord(word) || contains(v.Padding, stem) || slices.ContainsFunc(labels, hasStem)
	}
}
