package card

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"prodsec/rules"
)

// Text is a run of spans.
type Text []Span

func (t Text) String() string {
	var b strings.Builder
	for _, s := range t {
		b.WriteString(s.Text)
	}
	return b.String()
}

// A Span is literal text in one style.
type Span struct {
	Text  string `json:"text"`
	Style Style  `json:"style,omitempty"`
}

// Style is how a span is set.
type Style string

// The styles.
const (
	Plain  Style = ""
	Strong Style = "strong"
	Faint  Style = "faint"
	Code   Style = "code"
	// Link is a web address that leads to itself, so nothing can be disguised as one.
	Link Style = "link"
	// Channel is a Slack channel's id.
	Channel Style = "channel"
)

func plain(text string) Span  { return Span{Text: text} }
func strong(text string) Span { return Span{Text: text, Style: Strong} }
func faint(text string) Span  { return Span{Text: text, Style: Faint} }
func code(text string) Span   { return Span{Text: text, Style: Code} }

func plainf(format string, args ...any) Span { return plain(fmt.Sprintf(format, args...)) }

// dotted joins the parts that are not empty.
func dotted(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, " · ")
}

// Clip shortens text to at most limit characters.
func Clip(text string, limit int) string {
	if utf8.RuneCountInString(text) <= limit {
		return text
	}
	return string([]rune(text)[:limit-1]) + "…"
}

// count words a number of things whose plural ends in s.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return number(n) + " " + noun + "s"
}

func number(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", number(n/1000), n%1000)
}

// age words how long something has been so.
func age(since, now time.Time) string {
	if days := int(now.Sub(since) / rules.Day); days > 0 {
		return count(days, "day")
	}
	return "under a day"
}

func words[S ~string](value S) string { return strings.ReplaceAll(string(value), "_", " ") }

// people names the first few, and pings none of them.
func people(all []rules.Person) string {
	const shown = 3
	var names []string
	for _, p := range all[:min(len(all), shown)] {
		names = append(names, Clip(p.Label(), 40))
	}
	return andMore(names, len(all))
}

func andMore(names []string, total int) string {
	if more := total - len(names); more > 0 {
		return strings.Join(names, ", ") + " and " + number(more) + " more"
	}
	return strings.Join(names, ", ")
}

func each[T any](items []T, draw func(T) Line) []Line {
	lines := make([]Line, len(items))
	for i, item := range items {
		lines[i] = draw(item)
	}
	return lines
}
