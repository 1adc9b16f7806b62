package mention

import (
	"slices"
	"strings"
	"unicode"

	"prodsec/rules"
)

func WordsIn(text string) []string {
	return strings.FieldsFunc(rules.Fold(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
}

// Overlap counts the words of name that a clue spells or begins, as "arch" does "architecture".
func Overlap(clues []string, name string) (n int) {
	for _, word := range WordsIn(name) {
		if slices.ContainsFunc(clues, func(clue string) bool { return clue == word || len(clue) > 3 && strings.HasPrefix(word, clue) }) {
			n++
		}
	}
	return n
}
