// Package mention compares a name with loose text, such as a file's name.
package mention

import (
	"slices"
	"strings"

	"prodsec/rules/spell"
)

// separators are the marks that [spell.Words] reads as part of a word, but that only part the words of a file's name.
var separators = strings.NewReplacer(".", " ", "+", " ", "#", " ", "'", " ", "’", " ")

// WordsIn is [spell.Words] for text that may hold a file's name or a URL: "gateway.2.json" has the word "gateway".
func WordsIn(text string) []string { return spell.Words(separators.Replace(text)) }

// minPrefix is the length of the shortest clue that can match the start of a word.
const minPrefix = 4

// Overlap counts the words of name that equal a clue, or start with one: the clue "arch" matches "architecture".
// The clues come from [WordsIn].
func Overlap(clues []string, name string) int {
	count := 0
	for _, word := range WordsIn(name) {
		matches := func(clue string) bool {
			return clue == word || (len(clue) >= minPrefix && strings.HasPrefix(word, clue))
		}
		if slices.ContainsFunc(clues, matches) {
			count++
		}
	}
	return count
}
