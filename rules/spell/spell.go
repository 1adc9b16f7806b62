// Package spell suggests what someone may have meant to type.
package spell

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
	"golang.org/x/text/unicode/norm"
)

const maxSuggestions = 3

// Distance is the number of edits between two lower-case strings, and whether
// that is few enough for one to be a slip for the other.
func Distance(typed, candidate string) (edits int, near bool) {
	length := utf8.RuneCountInString(typed)
	allowed := min(3, 1+length/4, length-1)
	if gap := length - utf8.RuneCountInString(candidate); max(gap, -gap) > allowed {
		return 0, false
	}
	edits = levenshtein.ComputeDistance(typed, candidate)
	return edits, edits <= allowed
}

// Nearest returns up to three candidates that typed could be a slip for, best first.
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

// Hint finishes a complaint about typed: the likeliest candidate, or else all of them.
func Hint(typed string, candidates []string) string {
	if near := Nearest(typed, candidates); len(near) > 0 {
		return "did you mean " + near[0] + "?"
	}
	if len(candidates) == 0 {
		return "there are none"
	}
	return "the choices are " + strings.Join(candidates, ", ")
}

// IsSlip reports whether typed is surely a mistyping of word: it is long enough to tell,
// has no digit, and is one edit away, or has two neighbouring letters swapped.
func IsSlip(typed, word string) bool {
	if len(typed) < 5 || len(word) < 5 || typed[0] != word[0] || strings.ContainsAny(typed+word, "0123456789") {
		return false
	}
	for i := 1; len(typed) == len(word) && i < len(typed)-1; i++ {
		if typed[:i]+typed[i+1:i+2]+typed[i:i+1]+typed[i+2:] == word {
			return true
		}
	}
	edits, near := Distance(typed, word)
	return near && edits == 1
}

var (
	word         = regexp.MustCompile(`[\pL\pN]+(?:\.\pN+)*[+#]*`)
	contractions = strings.NewReplacer("n't", " not", "n’t", " not", "'s", "", "’s", "", "'", " ", "’", " ")
)

// Words splits text into lower-case words. A version such as 4.2 is one; "isn't" is two, and a possessive is dropped.
func Words(text string) []string {
	return word.FindAllString(contractions.Replace(strings.ToLower(norm.NFC.String(text))), -1)
}
