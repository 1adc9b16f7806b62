package secret

import (
	"regexp"
	"slices"
	"strings"
)

// Masked stands in for a secret. It gives away nothing of it, not even its length.
const Masked = "[secret]"

// A Span is the bytes of a text from Start up to End.
type Span struct{ Start, End int }

var (
	keyBlock = regexp.MustCompile(`^(?s:.*?-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----)|^.*(?:\n.*\S.*)*`)
	wordTail = regexp.MustCompile("^[^\\s\"'”`]*")
)

// Find returns where text seems to hold secrets, in order. The spans may overlap.
func Find(text string) (spans []Span) {
	for _, m := range wellKnown.FindAllStringIndex(text, -1) {
		switch found := text[m[0]:m[1]]; {
		case strings.HasPrefix(found, "-----"):
			if len(spans) == 0 || spans[len(spans)-1].End <= m[0] {
				spans = append(spans, Span{m[0], m[0] + len(keyBlock.FindString(text[m[0]:]))})
			}
		case strings.HasPrefix(found, "://"):
			// The password may itself have an @ in it.
			host, _, _ := strings.Cut(wordTail.FindString(text[m[1]:]), "/")
			if s := (Span{m[0] + 2 + strings.Index(found[1:], ":"), m[1] + strings.LastIndex(host, "@")}); !placeholder.MatchString(text[s.Start:s.End]) {
				spans = append(spans, s)
			}
		default:
			spans = append(spans, wholeValue(text, m[0], m[1]))
		}
	}
	for _, m := range labelled.FindAllStringSubmatchIndex(text, -1) {
		if isLabelledSecret(text[m[2]:m[3]], text[m[4]:m[5]], text[m[6]:m[7]], m[8] >= 0) {
			spans = append(spans, wholeValue(text, m[6], m[7]))
		}
	}
	for _, m := range pair.FindAllStringSubmatchIndex(text, -1) {
		if unguessable(text[m[2]:m[3]]) {
			spans = append(spans, Span{m[2], m[3]})
		}
	}
	slices.SortFunc(spans, func(a, b Span) int { return a.Start - b.Start })
	return spans
}

// wholeValue extends a secret to its closing quote or, with none, to the end of its word.
func wholeValue(text string, start, end int) Span {
	const longest = 4096
	rest, _, _ := strings.Cut(text[end:min(len(text), end+longest)], "\n")
	if start > 0 && strings.ContainsRune("\"'`", rune(text[start-1])) {
		if closing := strings.IndexByte(rest, text[start-1]); closing >= 0 {
			return Span{start, end + closing}
		}
	}
	return Span{start, end + len(wordTail.FindString(rest))}
}

// Mask replaces the spans that [Find] gave. Every line keeps its number.
func Mask(text string, spans []Span) string {
	var masked strings.Builder
	done := 0
	for _, s := range spans {
		if s.Start >= done {
			masked.WriteString(text[done:s.Start] + Masked)
			done = s.Start
		}
		if s.End > done {
			masked.WriteString(strings.Repeat("\n", strings.Count(text[done:s.End], "\n")))
			done = s.End
		}
	}
	return masked.String() + text[done:]
}
