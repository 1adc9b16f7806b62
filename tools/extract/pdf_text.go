package extract

import (
	"strings"
	"unicode"

	"prodsec/rules/lazyregexp"
)

// PDFium joins a word that was split at the end of a line, and puts one of these in place of the hyphen.
const splitMarks = "\x02\ufffe"

var (
	splitPlainWord = lazyregexp.New(`(^|[\s(“"])(\pL\p{Ll}*)[` + splitMarks + `](\p{Ll}+(?:[.,;:)”"]*(?:\s|$)))`)
	typesetting    = strings.NewReplacer(
		"ﬀ", "ff", "ﬁ", "fi", "ﬂ", "fl", "ﬃ", "ffi", "ﬄ", "ffl",
		"\x02", "-", "\ufffe", "-", "\u00ad", "-", "\u2011", "-",
		"\u200b", "", "\ufeff", "", "\r\n", "\n",
	)
)

// tidyPDFText undoes typesetting. A plain word loses the hyphen that split it, and a key or an address keeps it.
// Control characters in a PDF are symbols that have no code, and its writer adds zero-width spaces, so both go.
func tidyPDFText(raw string) string {
	text := typesetting.Replace(splitPlainWord.ReplaceAllString(raw, "$1$2$3"))
	return strings.Map(func(r rune) rune {
		if r != '\n' && unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

// isGarbled reports whether a page's fonts do not say which letters they draw.
func isGarbled(raw string) bool {
	var all, unknown int
	for _, r := range raw {
		if r == ' ' || r == '\r' || r == '\n' {
			continue
		}
		all++
		if unicode.In(r, unicode.Cc, unicode.Co) || r == unicode.ReplacementChar {
			unknown++
		}
	}
	return unknown*5 > all
}
