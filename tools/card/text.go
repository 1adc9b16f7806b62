package card

import (
	"fmt"
	"strings"
)

// Text is a list of spans.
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

// Style is how a span looks.
type Style string

// The styles.
const (
	PlainStyle  Style = ""
	StrongStyle Style = "strong"
	FaintStyle  Style = "faint"
	CodeStyle   Style = "code"
	// LinkStyle is for a web address. It links only to itself, so a link cannot be disguised.
	LinkStyle Style = "link"
	// ChannelStyle is for a Slack channel's id.
	ChannelStyle Style = "channel"
)

// Plain returns ordinary text.
func Plain(text string) Span { return Span{Text: text} }

// Strong returns bold text.
func Strong(text string) Span { return Span{Text: text, Style: StrongStyle} }

// Faint returns text that matters less.
func Faint(text string) Span { return Span{Text: text, Style: FaintStyle} }

// Code returns text in a fixed-width font.
func Code(text string) Span { return Span{Text: text, Style: CodeStyle} }

// Plainf is [Plain] with a format.
func Plainf(format string, args ...any) Span { return Plain(fmt.Sprintf(format, args...)) }
