package secret

import "strings"

// Masked replaces a secret. It reveals nothing about it, not even its length.
const Masked = "[secret]"

// Mask replaces the spans that [Find] returned. Every line keeps its number.
func Mask(text string, spans []Span) string {
	var masked strings.Builder
	done := 0
	for _, s := range spans {
		if s.Start >= done {
			masked.WriteString(text[done:s.Start] + Masked)
			done = s.Start
		}
		if s.End > done {
			lineBreaks := strings.Count(text[done:s.End], "\n")
			masked.WriteString(strings.Repeat("\n", lineBreaks))
			done = s.End
		}
	}
	return masked.String() + text[done:]
}
