package sarif

import (
	"strings"
	"unicode"

	"prodsec/rules/secret"
)

const (
	maxMessage    = 500
	maxRemembered = 10_000
)

// A cleaner makes a report's texts fit to store. It remembers them, since most repeat and cleaning is slow.
type cleaner struct{ masked map[string]string }

func newCleaner() *cleaner { return &cleaner{masked: make(map[string]string)} }

// line returns text as one line of at most limit bytes, with what looks like a secret masked.
func (c *cleaner) line(text string, limit int) string {
	masked, ok := c.masked[text]
	if !ok {
		masked = oneLine(text)
		if spans := secret.Find(text); len(spans) > 0 {
			masked = oneLine(secret.Mask(text, spans))
		}
		if len(c.masked) == maxRemembered {
			clear(c.masked)
		}
		c.masked[text] = masked
	}
	return clip(masked, limit)
}

// justification is the reason that a person wrote for a suppression, less any value that it repeats from the code.
// One that speaks of a secret is withheld whole.
func (c *cleaner) justification(reason, code string) string {
	if containsAny(reason, credentialWords) {
		return withheldReason
	}
	const minValue = 3
	for line := range strings.Lines(code) {
		start, end := strings.IndexAny(line, quotes), strings.LastIndexAny(line, quotes)
		if start == end {
			continue
		}
		for value := range strings.FieldsFuncSeq(line[start:end], isQuote) {
			if len(value) >= minValue {
				reason = strings.ReplaceAll(reason, value, "…")
			}
		}
	}
	return c.line(reason, maxMessage)
}

func isQuote(r rune) bool { return strings.ContainsRune(quotes, r) }

// oneLine returns text itself if it needs no change.
func oneLine(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}, text)
	if strings.Contains(text, "  ") {
		return strings.Join(strings.Fields(text), " ")
	}
	return strings.TrimSpace(text)
}

func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	const ellipsis = "…"
	return strings.ToValidUTF8(text[:limit-len(ellipsis)], "") + ellipsis
}
