package card

import (
	"fmt"
	"slices"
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
	PlainStyle  Style = ""
	StrongStyle Style = "strong"
	FaintStyle  Style = "faint"
	CodeStyle   Style = "code"
	// Link is a web address that leads to itself, so nothing can be disguised as one.
	LinkStyle Style = "link"
	// Channel is a Slack channel's id.
	ChannelStyle Style = "channel"
)

func Plain(text string) Span { return Span{Text: text} }

func Strong(text string) Span { return Span{Text: text, Style: StrongStyle} }

func Faint(text string) Span { return Span{Text: text, Style: FaintStyle} }

func Code(text string) Span { return Span{Text: text, Style: CodeStyle} }

func Plainf(format string, args ...any) Span { return Plain(fmt.Sprintf(format, args...)) }

// Join joins the parts that are not empty.
func Join(parts ...string) string {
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

// Count words a number of things whose plural ends in s.
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return Number(n) + " " + noun + "s"
}

func Number(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", Number(n/1000), n%1000)
}

// Age words how long something has been so.
func Age(since, now time.Time) string {
	if days := int(now.Sub(since) / rules.Day); days > 0 {
		return Count(days, "day")
	}
	return "under a day"
}

func Words[S ~string](value S) string { return strings.ReplaceAll(string(value), "_", " ") }

// People names the first few, and pings none of them.
func People(all []rules.Person) string {
	const shown = 3
	var names []string
	for _, p := range all[:min(len(all), shown)] {
		names = append(names, Clip(p.Label(), 40))
	}
	return AndMore(names, len(all))
}

func AndMore(names []string, total int) string {
	if more := total - len(names); more > 0 {
		return strings.Join(names, ", ") + " and " + Number(more) + " more"
	}
	return strings.Join(names, ", ")
}

func Lines[T any](items []T, draw func(T) Line) []Line {
	lines := make([]Line, len(items))
	for i, item := range items {
		lines[i] = draw(item)
	}
	return lines
}

// Sentences joins those that are not empty.
func Sentences(all ...string) string {
	return strings.Join(slices.DeleteFunc(all, func(s string) bool { return s == "" }), " ")
}

// Bullets makes a list of plain texts.
func Bullets(texts []string) []Line {
	return Lines(texts, func(text string) Line { return NewLine(Bullet, Plain(text)) })
}
