package bot

import (
	"cmp"
	"strings"

	"prodsec/rules/lazyregexp"
)

// tokenPattern matches Slack's markup for a mention or a link: <target> or <target|label>.
var tokenPattern = lazyregexp.New(`<([^<>|]*)(?:\|([^<>]*))?>`)

var unescaper = strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "\u00a0", " ")

// asTyped undoes Slack's changes to a message, and removes mentions of the bot.
// It reads tokens before it unescapes, so that brackets that a person typed are not read as a token.
func asTyped(text, botUserID string) string {
	beginsWithMention := strings.HasPrefix(strings.TrimSpace(text), "<@"+botUserID)
	text = tokenPattern.ReplaceAllStringFunc(text, func(token string) string { return tokenText(token, botUserID) })
	text = unescaper.Replace(text)
	if beginsWithMention {
		text = strings.TrimLeft(text, " :,")
	}
	return strings.TrimSpace(text)
}

func tokenText(token, botUserID string) string {
	parts := tokenPattern.FindStringSubmatch(token)
	target, label := parts[1], parts[2]
	switch {
	case target == "@"+botUserID:
		return ""
	case strings.HasPrefix(target, "@"), strings.HasPrefix(target, "#"):
		return target[1:]
	case strings.HasPrefix(target, "!"):
		return cmp.Or(label, "@"+target[1:])
	case isAutoLink(target, label):
		return label
	default:
		return target
	}
}

// maxMentions is the most users of one message that are looked up.
const maxMentions = 5

// mentionsIn returns the ids of the first users that a message mentions, besides the bot.
func mentionsIn(text, botUserID string) []string {
	var ids []string
	for _, parts := range tokenPattern.FindAllStringSubmatch(text, -1) {
		id, isUser := strings.CutPrefix(parts[1], "@")
		if isUser && id != botUserID && len(ids) < maxMentions {
			ids = append(ids, id)
		}
	}
	return ids
}

// linksIn returns the web addresses that a message links to. It skips a bare name with no path, such as notes.md.
// Slack links those too, but they are seldom meant as addresses.
func linksIn(text string) []string {
	var addresses []string
	for _, parts := range tokenPattern.FindAllStringSubmatch(text, -1) {
		target, label := parts[1], parts[2]
		isWeb := strings.HasPrefix(target, "http://") || strings.HasPrefix(target, "https://")
		isBareName := isAutoLink(target, label) && !strings.Contains(label, "/")
		if isWeb && !isBareName {
			addresses = append(addresses, unescaper.Replace(target))
		}
	}
	return addresses
}

// isAutoLink reports whether Slack made the link by itself: from a bare name such as socket.io or golang.org/x/net,
// from an e-mail address, or from a number. Any other label was given to the link by a person.
func isAutoLink(target, label string) bool {
	switch target {
	case "http://" + label, "mailto:" + label, "tel:" + label:
		return true
	case "https://" + label:
		return !strings.Contains(label, "/")
	default:
		return false
	}
}

// quotePairs are quotes, and the formatting marks that may come with a pasted name.
var quotePairs = []struct{ opening, closing string }{
	{`"`, `"`},
	{"“", "”"},
	{"'", "'"},
	{"‘", "’"},
	{"`", "`"},
	{"*", "*"},
}

// unquoted removes one pair of quotes from around a text.
func unquoted(text string) string {
	for _, pair := range quotePairs {
		inner, opens := strings.CutPrefix(text, pair.opening)
		inner, closes := strings.CutSuffix(inner, pair.closing)
		if opens && closes {
			return strings.TrimSpace(inner)
		}
	}
	return text
}
