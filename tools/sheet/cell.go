package sheet

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Clean returns text as it looks: composed, without zero-width spaces, and with
// one plain space for each run of spaces, no-break spaces and line breaks.
func Clean(s string) string {
	ascii := !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
	if ascii && !strings.Contains(s, "  ") { // nearly every cell
		return strings.TrimSpace(s)
	}

	words := strings.Fields(strings.Map(dropInvisible, s))
	return norm.NFC.String(strings.Join(words, " "))
}

func dropInvisible(r rune) rune {
	switch r {
	case '\u00ad', '\u200b', '\u200e', '\u200f', '\u2060', '\ufeff':
		return -1
	}
	return r
}

// Fold returns the form in which headers are compared: their letters and
// digits in lower case. A header with neither, such as "#", stands for itself.
func Fold(header string) string {
	header = Clean(header)
	folded := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, header)
	if folded == "" {
		return header
	}
	return folded
}
