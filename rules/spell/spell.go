// Package spell suggests what someone may have meant to type.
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
