package sarif

import (
	"strings"
	"unicode"
)

const (
	minPassword = 8
	// minRandomRuns is how many separate runs of digits make a long word random, and not a name such as X509Manager.
	minRandomRuns = 3
)

// hidePasswords hides the words of a message that nothing labels as secrets, but that mix capitals, small letters and
// digits as one does. A name may do that too, so the word must also be quoted, be from the code, or look random.
func (s snippet) hidePasswords(message string) string {
	checked := 0
	for word := range strings.FieldsFuncSeq(message, endsWord) {
		if len(word) < minPassword || !isMixed(word) {
			continue
		}
		checked++
		if checked > maxValues {
			return withheldMessage
		}
		isFromCode := strings.Contains(s.text, word) || strings.Contains(s.context, word)
		if isFromCode || isQuotedIn(message, word) || looksRandom(word) {
			message = strings.ReplaceAll(message, word, hidden)
		}
	}
	return message
}

func endsWord(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%^*+", r)
}

func isMixed(word string) bool {
	return strings.ContainsFunc(word, unicode.IsDigit) &&
		strings.ContainsFunc(word, unicode.IsUpper) &&
		strings.ContainsFunc(word, unicode.IsLower)
}

func isQuotedIn(message, word string) bool {
	for _, quote := range quotes {
		if strings.Contains(message, string(quote)+word+string(quote)) {
			return true
		}
	}
	return false
}

func looksRandom(word string) bool {
	digitRuns := strings.FieldsFunc(word, func(r rune) bool { return !unicode.IsDigit(r) })
	return len(word) >= minMarked && len(digitRuns) >= minRandomRuns
}
