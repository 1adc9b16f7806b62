package phrase

import (
	"strings"
	"unicode"
)

// MaxQuote is the most bytes that a quotation has, unless its phrase alone has more.
const MaxQuote = 280

// quote returns the sentence, or as much of it around the phrase at start and end as fits, in whole words.
func quote(text string, s sentence, start, end int) string {
	room := max(MaxQuote-(end-start), 0)
	from := max(s.start, start-max(room/2, room-(s.end-end)))
	to := min(s.end, end+room-(start-from))

	if from > s.start {
		from = start - len(afterFirstSpace(text[from:start]))
	}
	if to < s.end {
		to = end + max(strings.LastIndexFunc(text[end:to], unicode.IsSpace), 0)
	}
	before := strings.TrimLeft(text[from:start], " \t\r\n#>-+•|")
	return strings.TrimSpace(text[start-len(before) : to])
}

func afterFirstSpace(text string) string {
	_, rest, _ := strings.Cut(text, " ")
	return rest
}

// Locate finds a quotation that someone else took from the text, such as a model. Letter case, punctuation and spacing
// need not be the same, but every word must. The match quotes the text itself. A negation or a doubt within the
// quotation counts against its stance.
func (t *Text) Locate(quotation string) (Match, bool) {
	wanted := splitWords(quotation, 0, len(quotation))
	if len(wanted) == 0 {
		return Match{}, false
	}
	for _, s := range t.sentences {
		words := splitWords(t.text, s.start, s.end)
		for from := 0; from+len(wanted) <= len(words); from++ {
			if beginsWith(words[from:], wanted) {
				m := t.match(s, words, from, from+len(wanted), quotation)
				m.Stance = max(m.Stance, stanceOfIntro(wanted))
				return m, true
			}
		}
	}
	return Match{}, false
}

func beginsWith(words, wanted []word) bool {
	for i := range wanted {
		if words[i].lower != wanted[i].lower {
			return false
		}
	}
	return true
}
