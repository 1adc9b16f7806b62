package bot

import (
	"strings"

	"prodsec/rules/lazyregexp"
	"prodsec/rules/secret"
)

// A label is a message that says what it brings, such as "Here is the SBOM for Billing".
type label struct {
	evidenceType string
	product      string
	// content is the link or the text that follows. It is empty if the message only comes with a file.
	content string
}

var labelPattern = lazyregexp.New(`(?is)^` +
	`(?:submit|here(?:['’]?s| is| are)|this is)?\s*(?:the |our |my )?` +
	`([\w -]+?) for (?:the )?([^:?\n]+?)\.?\s*` + // the type and the product
	`(?::\s+(.+)|:?\s(https?://\S+)|:)?$`) // a colon and a text, or a link

func parseLabel(text string) (label, bool) {
	parts := labelPattern.FindStringSubmatch(text)
	if parts == nil {
		return label{}, false
	}
	return label{evidenceType: parts[1], product: parts[2], content: parts[3] + parts[4]}, true
}

// holdsSecret reports whether a message must not be stored, even in the queue.
func holdsSecret(text string) bool {
	if secret.In(text) {
		return true
	}
	l, ok := parseLabel(text)
	givesCredentials := ok && strings.Contains(strings.ToLower(l.evidenceType), "cred") && l.content != ""
	return givesCredentials && !secret.IsReference(l.content)
}
