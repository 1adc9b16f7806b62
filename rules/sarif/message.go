package sarif

import (
	"regexp"
	"slices"
	"strconv"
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

// relatedLink is CodeQL's pointer to another place in the code, such as [user-provided value](1).
var relatedLink = regexp.MustCompile(`\[((?:[^\[\]\\]|\\.)*)\]\(\d+\)`)

// addressQuery is a web address with a query, which may hold a session's id.
var addressQuery = regexp.MustCompile(`(https?://[^\s?]+)\?[^\s"')>]+`)

func (c *cleaner) message(text string) string {
	if strings.Contains(text, "](") {
		text = relatedLink.ReplaceAllString(text, "$1")
	}
	if strings.Contains(text, "://") {
		text = addressQuery.ReplaceAllString(text, "$1")
	}
	if strings.Contains(text, "\n") { // CodeQL repeats its sentence for each way to the result
		text = strings.Join(slices.Compact(strings.Split(text, "\n")), "\n")
	}
	return c.prose(text, maxMessage)
}

// prose is [cleaner.line] for sentences, in which a secret may have no label.
func (c *cleaner) prose(text string, limit int) string {
	return clip(hideBesideCredential(c.line(text, maxValue)), limit)
}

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

// fillIn puts arguments in place of {0}, {1} and so on. {{ and }} stand for braces.
func fillIn(template string, arguments []text) string {
	var filled strings.Builder
	for template != "" && filled.Len() < maxValue {
		if strings.HasPrefix(template, "{{") || strings.HasPrefix(template, "}}") {
			filled.WriteByte(template[0])
			template = template[2:]
			continue
		}
		if i, length, ok := placeholder(template); ok && i < len(arguments) {
			filled.WriteString(string(arguments[i]))
			template = template[length:]
			continue
		}
		filled.WriteByte(template[0])
		template = template[1:]
	}
	return filled.String()
}

// placeholder reads the number in braces that a template begins with.
func placeholder(template string) (index, length int, ok bool) {
	if template[0] != '{' {
		return 0, 0, false
	}
	digits, _, isClosed := strings.Cut(template[1:min(len(template), len("{99}"))], "}")
	index, err := strconv.Atoi(digits)
	return index, len(digits) + len("{}"), isClosed && err == nil && index >= 0
}
