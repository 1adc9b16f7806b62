package phrase

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A word is a run of letters and digits, with any apostrophe inside it.
type word struct {
	start, end int
	lower      string
	// key is the same for the singular, the plural and the possessive.
	key string
	// gap is what stands between it and the word before.
	gap string
	// afterStop means that the gap has punctuation which no phrase runs across.
	afterStop bool
	// continues means that the gap is a hyphen at the end of a line, so it may be the rest of the word before.
	continues bool
}

func splitWords(text string, start, end int) []word {
	return slices.Collect(eachWord(text, start, end))
}

// eachWord yields the words of a part of text. It skips addresses.
func eachWord(text string, start, end int) iter.Seq[word] {
	return func(yield func(word) bool) {
		previous := start
		for at := start; at < end; {
			r, size := utf8.DecodeRuneInString(text[at:end])
			if !isWordRune(r) {
				at += size
				continue
			}
			next := wordEnd(text[:end], at)
			if strings.HasPrefix(text[next:end], "://") {
				at = addressEnd(text[:end], next)
				continue
			}
			if !yield(newWord(text, previous, at, next)) {
				return
			}
			previous, at = next, next
		}
	}
}

func newWord(text string, previous, start, end int) word {
	lower := strings.ToLower(norm.NFKC.String(text[start:end])) // a PDF has ligatures
	lower = strings.ReplaceAll(lower, "’", "'")
	gap := text[previous:start]
	hyphen, _, hasBreak := strings.Cut(gap, "\n")
	hyphen = strings.TrimRight(hyphen, "\r ")
	return word{
		start:     start,
		end:       end,
		lower:     lower,
		key:       keyOf(lower),
		gap:       gap,
		afterStop: strings.ContainsAny(gap, ",;:|()!?\t"),
		continues: gap == softHyphen || hasBreak && (hyphen == "-" || hyphen == softHyphen),
	}
}

const softHyphen = "\u00ad"

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || unicode.IsMark(r) }

func wordEnd(text string, at int) int {
	for at < len(text) {
		r, size := utf8.DecodeRuneInString(text[at:])
		if !isWordRune(r) {
			next, _ := utf8.DecodeRuneInString(text[at+size:])
			if r != '\'' && r != '’' || !unicode.IsLetter(next) {
				break
			}
		}
		at += size
	}
	return at
}

func addressEnd(text string, at int) int {
	length := strings.IndexAny(text[at:], " \t\n)>\"")
	if length < 0 {
		return len(text)
	}
	return at + length
}

// keyOf takes the ending off a plural or a possessive. Both sides of a comparison lose it, so it need not be grammar.
func keyOf(lower string) string {
	lower = strings.TrimSuffix(lower, "'s")
	switch {
	case len(lower) > 4 && strings.HasSuffix(lower, "ies"):
		return strings.TrimSuffix(lower, "ies") + "y"
	case strings.HasSuffix(lower, "sses"):
		return strings.TrimSuffix(lower, "es")
	case len(lower) > 2 && !strings.HasSuffix(lower, "ss") && lower != "https" && lower != "ios":
		return strings.TrimSuffix(lower, "s")
	default:
		return lower
	}
}
