package rules

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

var trademarks = strings.NewReplacer("™", " ", "®", " ", "©", " ", "℠", " ")

// NameKey is the same for names that differ only in letter case, spacing or punctuation, such as
// Tax Engine, tax-engine and TaxEngine. It keeps what tells two names apart: accents, symbols such
// as those of C++ and C#, and a break between two digits, as in 1.10 and 11.0.
func NameKey(name string) string {
	folded := Fold(name)
	if strings.ContainsFunc(folded, func(r rune) bool { return r >= utf8.RuneSelf }) {
		folded = cases.Fold().String(norm.NFKC.String(trademarks.Replace(folded)))
	}

	var (
		key     strings.Builder
		last    rune // the last rune that was kept
		skipped bool // whether any rune was skipped after it
	)
	for i, r := range folded {
		isSharp := r == '#' && !skipped && unicode.IsLetter(last) && !startsWithDigit(folded[i+1:])
		if !isSharp && !tellsNamesApart(r) {
			skipped = true
			continue
		}
		if skipped && unicode.IsDigit(last) && unicode.IsDigit(r) {
			key.WriteByte('.')
		}
		key.WriteRune(r)
		last = r
		skipped = false
	}
	return cmp.Or(key.String(), folded)
}

func tellsNamesApart(r rune) bool {
	if r < utf8.RuneSelf {
		return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '+' || r == '$'
	}
	const minusSign = '−'
	if r == minusSign || unicode.Is(unicode.Variation_Selector, r) {
		return false
	}
	return unicode.In(r, unicode.L, unicode.N, unicode.M, unicode.S)
}

func startsWithDigit(text string) bool {
	r, _ := utf8.DecodeRuneInString(text)
	return unicode.IsDigit(r)
}
