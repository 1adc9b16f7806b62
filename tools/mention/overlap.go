// Package mention compares a name with loose text, such as a file's name.
package mention

import (
	"slices"
	"strings"

	"prodsec/rules/spell"
)

// minPrefix is the length of the shortest clue that can match the start of a word.
const minPrefix = 4

// Overlap counts the words of name that equal a clue, or start with one: the clue "arch" matches "architecture".
// The clues come from [spell.LooseWords].
func Overlap(clues []string, name string) int {
	count := 0
	for _, word := range spell.LooseWords(name) {
		matches := func(clue string) bool {
			return clue == word || (len(clue) >= minPrefix && strings.HasPrefix(word, clue))
		}
		if slices.ContainsFunc(clues, matches) {
			count++
		}
	}
	return count
}
