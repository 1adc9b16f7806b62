package route

import (
	"slices"

	"prodsec/tools/question"
)

// Features of letters are this long.
const (
	minLetters = 3
	maxLetters = 4
)

// courtesies are as likely in one kind of question as in another, whatever the examples happen to have.
const courtesies = "please pls plz kindly hello hey hi hiya heya yo lol lmao haha ugh tho atm tbh btw"

// unknownWord stands for a word that the examples do not have. It is often a name.
const unknownWord = "{unknown}"

// features describes a question to the classifier: its words, their pairs, and runs of their letters.
// A name counts only as its kind, so what is learnt holds for any portfolio.
func (v *vocabulary) features(q question.Question) sample {
	var s sample
	tokens := []string{"^"}
	for i, word := range q.Words {
		value, inValue := q.ValueAt(i)
		token := tokenOf(value)
		if inValue && i == value.From {
			s.words = append(s.words, kindOf(value), detailOf(value))
		}

		switch {
		case token != "" && i == value.From:
			tokens = append(tokens, token)
		case token != "", word.Is(courtesies):
		case inValue || v.knows(word.Text):
			tokens = append(tokens, stemOf(word.Text))
			s.letters = appendLetters(s.letters, word.Text)
		default:
			tokens = append(tokens, unknownWord)
			if v.isCode(word) {
				s.words = append(s.words, "{code}")
			}
			s.letters = appendLetters(s.letters, word.Text)
		}
	}
	tokens = append(tokens, "$")

	for i, token := range tokens[1:] {
		s.words = append(s.words, token, tokens[i]+" "+token)
	}
	if !q.Has(question.Product) {
		s.words = append(s.words, "{no product}")
	}
	return sample{words: distinct(s.words), letters: distinct(s.letters)}
}

// tokenOf returns the one token that stands for a value's words, or "" if its words speak for themselves.
func tokenOf(v question.Value) string {
	isName := !slices.Contains([]question.Kind{"", question.State, question.Negation}, v.Kind) &&
		!slices.Contains([]string{question.Me, question.Nobody, question.Any}, v.Name)
	if !isName {
		return ""
	}
	return kindOf(v)
}

// kindOf returns the feature of a value's kind. People ask about a label in the words that they use for a type of
// product, so the examples of types teach both.
func kindOf(v question.Value) string {
	if v.Kind == question.Label {
		return "{" + string(question.Type) + "}"
	}
	return "{" + string(v.Kind) + "}"
}

// detailOf says which state or type of evidence a value is. An SBOM, for one, has tools of its own.
func detailOf(v question.Value) string {
	if v.Kind == question.State || v.Kind == question.Evidence {
		return "{" + v.Name + "}"
	}
	return kindOf(v)
}

func appendLetters(features []string, word string) []string {
	letters := []rune("<" + word + ">")
	for length := minLetters; length <= maxLetters; length++ {
		for start := 0; start+length <= len(letters); start++ {
			features = append(features, "#"+string(letters[start:start+length]))
		}
	}
	return features
}

func distinct(texts []string) []string {
	slices.Sort(texts)
	return slices.Compact(texts)
}
