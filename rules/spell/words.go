package spell

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/kljensen/snowball/english"
	"golang.org/x/text/unicode/norm"
)

var contractions = strings.NewReplacer("n't", " not", "n’t", " not", "'s", "", "’s", "", "'", " ", "’", " ")

// Words splits text into lower-case words. A version such as 4.2 is one word, and so is C++.
// "isn't" is two, and a possessive is dropped.
func Words(text string) []string {
	text = strings.ToLower(norm.NFC.String(text))
	if strings.Contains(text, "'") || strings.Contains(text, "’") {
		text = contractions.Replace(text)
	}

	var words []string
	for {
		start := strings.IndexFunc(text, isLetterOrNumber)
		if start < 0 {
			return words
		}
		text = text[start:]
		rest := afterWord(text)
		words = append(words, text[:len(text)-len(rest)])
		text = rest
	}
}

// afterWord returns what follows the word that text begins with.
// A word is letters and numbers, any numbers after dots, and signs.
func afterWord(text string) string {
	rest := strings.TrimLeftFunc(text, isLetterOrNumber)
	for strings.HasPrefix(rest, ".") {
		afterNumber := strings.TrimLeftFunc(rest[1:], unicode.IsNumber)
		if len(afterNumber) == len(rest)-1 {
			break
		}
		rest = afterNumber
	}
	return strings.TrimLeft(rest, "+#")
}

func isLetterOrNumber(r rune) bool { return unicode.IsLetter(r) || unicode.IsNumber(r) }

// LooseWords is [Words] for text that may hold a file's name or a URL: "gateway.2.json" has the word "gateway".
func LooseWords(text string) []string {
	return Words(strings.Map(separate, text))
}

// separate makes a space of each mark that [Words] reads as part of a word, but that only parts those of a file's name.
func separate(r rune) rune {
	switch r {
	case '.', '+', '#', '\'', '’':
		return ' '
	default:
		return r
	}
}

// Initials joins the first letters of words.
func Initials(words []string) string {
	var letters strings.Builder
	for _, word := range words {
		_, size := utf8.DecodeRuneInString(word)
		letters.WriteString(word[:size])
	}
	return letters.String()
}

// Abbreviation returns the initials of a name that has three parts or more, and otherwise "".
func Abbreviation(name string) string {
	if strings.Count(name, " ")+strings.Count(name, "-") < 2 {
		return ""
	}
	return Initials(Words(strings.ToLower(name)))
}

// Stem returns a word's Snowball English stem, so that "blocks", "blocked" and "blocking" are all "block".
func Stem(word string) string { return english.Stem(word, true) }

// IsStopWord reports whether a lower-case word is too common to search for, such as "the".
func IsStopWord(word string) bool { return english.IsStopWord(word) }
