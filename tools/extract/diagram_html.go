package extract

import (
	"slices"
	"strings"

	"golang.org/x/net/html"
)

var (
	lineTags       = []string{"br", "p", "div", "li", "tr", "hr", "pre", "h1", "h2", "h3", "h4", "h5", "h6"}
	textAttributes = []string{"href", "title", "alt"}
)

// textOfHTML returns the text that a label shows, and its comments, links and tooltips.
func textOfHTML(label string) (text string, details []string) {
	if !strings.ContainsAny(label, "<&") {
		return label, nil
	}

	var shown strings.Builder
	tokens := html.NewTokenizer(strings.NewReader(label))
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		switch {
		case token.Type == html.TextToken:
			shown.WriteString(token.Data)
		case token.Type == html.CommentToken:
			details = append(details, token.Data)
		case slices.Contains(lineTags, token.Data):
			shown.WriteString("\n")
		case token.Data == "td" || token.Data == "th":
			shown.WriteString(" ")
		}
		for _, attr := range token.Attr {
			if slices.Contains(textAttributes, attr.Key) {
				details = append(details, attr.Val)
			}
		}
	}
	shown.Write(tokens.Raw()) // a tag that was never closed

	lines := strings.FieldsFunc(shown.String(), func(r rune) bool { return r == '\n' })
	return strings.Join(lines, "\n"), details
}
