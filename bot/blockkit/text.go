package blockkit

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/slack-go/slack"

	"prodsec/rules/lazyregexp"
	"prodsec/tools/card"
)

const (
	// maxText is Slack's limit for one text object.
	maxText = 3000
	// maxUnescaped is the longest text that fits a text object with its markers, even if every byte is escaped.
	maxUnescaped = (maxText - 20) / len("&amp;")
)

var symbols = map[card.Mark]string{
	card.Go:       "🟢",
	card.Stop:     "🔴",
	card.Signed:   "🔏",
	card.Done:     "✅",
	card.Missing:  "❌",
	card.Waiting:  "⏳",
	card.Running:  "🔄",
	card.Idle:     "⚪",
	card.Blocked:  "🚧",
	card.Waived:   "🎫",
	card.Question: "❓",
	card.Warning:  "⚠️",
	card.Bullet:   "•",
}

var styleMarkers = map[card.Style]string{
	card.StrongStyle: "*",
	card.FaintStyle:  "_",
	card.CodeStyle:   "`",
}

var (
	entityEscaper = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	// mrkdwn cannot escape its markers, so they are replaced with characters that look the same.
	markerEscaper = strings.NewReplacer("*", "∗", "`", "ˋ", "~", "∼")
	// An underscore is a marker only at the edge of a word, and not in test_credentials.
	edgeUnderscore = lazyregexp.New(`(^|[^\pL\pN_])_+|_+($|[^\pL\pN_])`)

	// A link must not have a bar. The text after it would be shown in place of the address.
	webAddress = lazyregexp.New(`^https?://[^\s<>|]+$`)
	channelID  = lazyregexp.New(`^[A-Z0-9_]+$`)
)

// markPrefix returns the mark's symbol and a space, or "" for no mark.
func markPrefix(mark card.Mark) string {
	if mark == card.None {
		return ""
	}
	return symbols[mark] + " "
}

// escape removes every special meaning from text, for mrkdwn that is sent with verbatim set.
func escape(text string) string {
	if strings.Contains(text, "_") {
		text = edgeUnderscore.ReplaceAllStringFunc(text, escapeUnderscores)
	}
	return entityEscaper.Replace(markerEscaper.Replace(text))
}

func escapeUnderscores(text string) string {
	return strings.ReplaceAll(text, "_", "＿")
}

// mrkdwnChunks renders text as mrkdwn, in chunks that each fit a text object.
// It splits a span before it escapes it, so that no split is inside an entity or a pair of markers.
func mrkdwnChunks(text card.Text) []string {
	var rendered []string
	for _, span := range text {
		for _, part := range splitToFit(span.Text) {
			rendered = append(rendered, renderPart(span, part))
		}
	}
	return joinToFit(rendered, "")
}

// renderPart renders a part of a span's text, in the span's style.
func renderPart(span card.Span, part string) string {
	isWhole := part == span.Text
	if span.Style == card.LinkStyle && isWhole && webAddress.MatchString(part) {
		return "<" + entityEscaper.Replace(part) + ">"
	}
	if span.Style == card.ChannelStyle && channelID.MatchString(part) {
		return "<#" + part + ">"
	}

	marker := styleMarkers[span.Style]
	trimmed := strings.TrimSpace(part)
	if marker == "" || trimmed == "" {
		return escape(part)
	}

	// Markers work only if they touch their text, and it is on one line.
	spaceBefore, spaceAfter, _ := strings.Cut(part, trimmed)
	oneLine := strings.Join(strings.Fields(trimmed), " ")
	return spaceBefore + marker + escape(oneLine) + marker + spaceAfter
}

// splitToFit splits text into parts of at most maxUnescaped bytes.
func splitToFit(text string) []string {
	var parts []string
	for len(text) > maxUnescaped {
		end := splitPoint(text)
		parts = append(parts, text[:end])
		text = text[end:]
	}
	return append(parts, text)
}

// splitPoint returns where to end the first part of a long text: after a space, or else between two characters.
func splitPoint(text string) int {
	end := maxUnescaped
	for !utf8.RuneStart(text[end]) && end > maxUnescaped-utf8.UTFMax {
		end--
	}
	if space := strings.LastIndexFunc(text[:end], isASCIISpace); space > 0 {
		return space + 1
	}
	return end
}

func isASCIISpace(r rune) bool {
	return r < utf8.RuneSelf && unicode.IsSpace(r)
}

// joinToFit joins parts in order, and starts a new text whenever the next part would not fit a text object.
func joinToFit(parts []string, separator string) []string {
	var texts []string
	for _, part := range parts {
		last := len(texts) - 1
		fitsLast := last >= 0 && len(texts[last])+len(separator)+len(part) <= maxText
		if fitsLast {
			texts[last] += separator + part
		} else {
			texts = append(texts, part)
		}
	}
	return texts
}

// mrkdwn wraps text that is already escaped.
// Without verbatim, Slack would turn @here into a ping, and a URL into a link.
func mrkdwn(escaped string) *slack.TextBlockObject {
	return &slack.TextBlockObject{Type: slack.MarkdownType, Text: cmp.Or(escaped, " "), Verbatim: true}
}

// plainText needs no escaping, because Slack never parses it.
func plainText(text string, limit int) *slack.TextBlockObject {
	clipped := card.Clip(cmp.Or(text, " "), limit)
	return &slack.TextBlockObject{Type: slack.PlainTextType, Text: clipped, Emoji: new(false)}
}
