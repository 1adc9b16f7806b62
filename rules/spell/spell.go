// Package spell splits text into words, stems them, and suggests what someone may have meant to type.
//
// [Words] is the tokeniser and [Stem] is the stemmer. The search index stores their results,
// so a change to either needs a new index.
package spell

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

const maxSuggestions = 3

// Distance is the number of edits between two lower-case strings, and whether
// that is few enough for one to be a typo for the other.
func Distance(typed, candidate string) (edits int, near bool) {
	length := utf8.RuneCountInString(typed)
	allowed := allowedEdits(length)
	lengthDifference := length - utf8.RuneCountInString(candidate)
	if lengthDifference > allowed || -lengthDifference > allowed {
		return 0, false
	}
	edits = levenshtein.ComputeDistance(typed, candidate)
	return edits, edits <= allowed
}

// MaxEdits is the most edits for which [Distance] takes typed to be a typo.
func MaxEdits(typed string) int { return allowedEdits(utf8.RuneCountInString(typed)) }

func allowedEdits(length int) int { return min(3, 1+length/4, length-1) }

// Nearest returns up to three candidates that typed could be a typo for, best first.
func Nearest(typed string, candidates []string) []string {
	typed = strings.ToLower(typed)
	edits := map[string]int{}
	var found []string
	for _, c := range candidates {
		if n, near := Distance(typed, strings.ToLower(c)); near {
			edits[c] = n
			found = append(found, c)
		}
	}
	slices.SortStableFunc(found, func(a, b string) int { return cmp.Compare(edits[a], edits[b]) })
	return found[:min(len(found), maxSuggestions)]
}

// Hint returns the end of an error message about typed: the likeliest candidate, or else all of them.
func Hint(typed string, candidates []string) string {
	if near := Nearest(typed, candidates); len(near) > 0 {
		return "did you mean " + near[0] + "?"
	}
	if len(candidates) == 0 {
		return "there are none"
	}
	return "the choices are " + strings.Join(candidates, ", ")
}

// IsTypo reports whether typed is surely a typo for word. Both must have at least five letters, the same first
// letter and no digit. They must be one edit apart, or differ by a swap of two neighbouring letters.
func IsTypo(typed, word string) bool {
	const minLength = 5
	if len(typed) < minLength || len(word) < minLength || typed[0] != word[0] {
		return false
	}
	if strings.ContainsAny(typed+word, "0123456789") {
		return false
	}
	if isTransposition(typed, word) {
		return true
	}
	edits, near := Distance(typed, word)
	return near && edits == 1
}

// isTransposition reports whether swapping two neighbouring bytes of typed, after its first, gives word.
func isTransposition(typed, word string) bool {
	if len(typed) != len(word) {
		return false
	}
	for i := 1; i < len(typed)-1; i++ {
		swapped := typed[i] == word[i+1] && typed[i+1] == word[i]
		if swapped && typed[:i] == word[:i] && typed[i+2:] == word[i+2:] {
			return true
		}
	}
	return false
}
