package blockkit

import (
	"cmp"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/slack-go/slack"

	"prodsec/tools/card"
)

var symbols = map[card.Mark]string{
	card.Go: "🟢", card.Stop: "🔴", card.Signed: "🔏", card.Done: "✅", card.Missing: "❌", card.Waiting: "⏳",
	card.Running: "🔄", card.Idle: "⚪", card.Blocked: "🚧", card.Waived: "🎫", card.Question: "❓",
	card.Warning: "⚠️", card.Bullet: "•",
}

func marked(mark card.Mark, text string) string {
	if mark == card.None {
		return text
	}
	return symbols[mark] + " " + text
}

var (
	entities = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// mrkdwn has no way to escape its markers, so they become look-alikes.
	markers = strings.NewReplacer("*", "∗", "`", "ˋ", "~", "∼")
	// A bar would give the link a label, and so a disguise.
	webAddress = regexp.MustCompile(`^https?://[^\s<>|]+$`)
	channelID  = regexp.MustCompile(`^[A-Z0-9_]+$`)
	// Inside a word, as in test_credentials, an underscore is no marker.
	edgeUnderscore = regexp.MustCompile(`(^|[^\pL\pN_])_+|_+($|[^\pL\pN_])`)
)

// literal makes text mean only itself in mrkdwn that is sent with verbatim set.
func literal(text string) string {
	if strings.Contains(text, "_") {
		text = edgeUnderscore.ReplaceAllStringFunc(text, func(edge string) string { return strings.ReplaceAll(edge, "_", "＿") })
	}
	return entities.Replace(markers.Replace(text))
}

var styleMarkers = map[card.Style]string{card.StrongStyle: "*", card.FaintStyle: "_", card.CodeStyle: "`"}

// pieces renders text as mrkdwn, in pieces that each fit a text object. Spans are
// cut before they are escaped, so no cut falls inside an entity or a pair of markers.
func pieces(text card.Text) []string {
	var all []string
	for _, span := range text {
		for _, part := range split(span.Text) {
			all = append(all, render(span, part))
		}
	}
	return pack(all, "")
}

func render(span card.Span, text string) string {
	marker, trimmed := styleMarkers[span.Style], strings.TrimSpace(text)
	if span.Style == card.LinkStyle && text == span.Text && webAddress.MatchString(text) {
		return "<" + entities.Replace(text) + ">"
	}
	if span.Style == card.ChannelStyle && channelID.MatchString(text) {
		return "<#" + text + ">"
	}
	if marker == "" || trimmed == "" {
		return literal(text)
	}
	// Markers count only when they touch their text, and on one line.
	before, after, _ := strings.Cut(text, trimmed)
	return before + marker + literal(strings.Join(strings.Fields(trimmed), " ")) + marker + after
}

// split cuts text, at a space where it can, into parts that fit a text object even when escaped.
func split(text string) (parts []string) {
	const longest = (maxText - 20) / len("&amp;")
	for len(text) > longest {
		cut := longest
		for !utf8.RuneStart(text[cut]) && cut > longest-utf8.UTFMax {
			cut--
		}
		if space := strings.LastIndexFunc(text[:cut], func(r rune) bool { return r < utf8.RuneSelf && unicode.IsSpace(r) }); space > 0 {
			cut = space + 1
		}
		parts, text = append(parts, text[:cut]), text[cut:]
	}
	return append(parts, text)
}

// pack joins neighbouring parts for as long as they fit one text object.
func pack(parts []string, separator string) (packed []string) {
	for _, part := range parts {
		if last := len(packed) - 1; last >= 0 && len(packed[last])+len(separator)+len(part) <= maxText {
			packed[last] += separator + part
		} else {
			packed = append(packed, part)
		}
	}
	return packed
}

// mrkdwn wraps rendered text. Without verbatim, Slack would make a bare @here or URL live.
func mrkdwn(rendered string) *slack.TextBlockObject {
	return &slack.TextBlockObject{Type: slack.MarkdownType, Text: cmp.Or(rendered, " "), Verbatim: true}
}

// plainText is never parsed by Slack, so it needs no escaping.
func plainText(text string, limit int) *slack.TextBlockObject {
	return &slack.TextBlockObject{Type: slack.PlainTextType, Text: card.Clip(cmp.Or(text, " "), limit), Emoji: new(false)}
}
