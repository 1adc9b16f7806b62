package spell

import (
	"strings"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"

	"prodsec/rules/lazyregexp"
)

var (
	wordPattern  = lazyregexp.New(`[\pL\pN]+(?:\.\pN+)*[+#]*`)
	contractions = strings.NewReplacer("n't", " not", "n’t", " not", "'s", "", "’s", "", "'", " ", "’", " ")
)

// Words splits text into lower-case words. A version such as 4.2 is one word, and so is C++.
// "isn't" is two, and a possessive is dropped.
func Words(text string) []string {
	text = strings.ToLower(norm.NFC.String(text))
	return wordPattern.FindAllString(contractions.Replace(text), -1)
}

// Stem returns a word's Snowball English stem, so that "blocks", "blocked" and "blocking" are all "block".
func Stem(word string) string { return english.Stem(word, true) }

// IsStopWord reports whether a lower-case word is too common to search for, such as "the".
func IsStopWord(word string) bool { return english.IsStopWord(word) }
