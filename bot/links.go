package bot

import (
	"net/url"
	"slices"
	"strings"

	"prodsec/rules/lazyregexp"
)

// linkPattern finds a link in plain text, with any punctuation after it. See [question.addressOf].
var linkPattern = lazyregexp.New(`https?://\S+`)

// soleLink returns the address of the message's link, if it has exactly one and does not ask a question.
func (q question) soleLink() (string, bool) {
	links := linkPattern.FindAllString(q.Text, 2)
	if len(links) != 1 {
		return "", false
	}
	otherWords := linkPattern.ReplaceAllString(q.Text, "")
	if strings.Contains(otherWords, "?") {
		return "", false
	}
	return q.addressOf(links[0]), true
}

// addressOf returns the address of one of the message's links, if text is that link with only punctuation around it.
// It returns any other text unchanged.
func (q question) addressOf(text string) string {
	const punctuation = `.,;:!?()[]"'“”‘’*_~` + "`"
	if slices.Contains(q.Links, text) {
		return text
	}
	for _, address := range q.Links {
		_, withoutScheme, _ := strings.Cut(address, "://")
		for _, shown := range []string{address, withoutScheme} {
			before, after, found := strings.Cut(text, shown)
			if found && strings.Trim(before+after, punctuation) == "" {
				return address
			}
		}
	}
	return text
}

// hasLinkTo reports whether the message has a link to the same document as address.
func (q question) hasLinkTo(address string) bool {
	for _, link := range linkPattern.FindAllString(q.Text, -1) {
		if isSameDocument(q.addressOf(link), address) {
			return true
		}
	}
	return false
}

// isSameDocument compares two addresses. It ignores what depends on how a document was shared: the fragment, a
// parameter that only one of them has, and Google's usp parameter.
func isSameDocument(first, second string) bool {
	a, err := url.Parse(first)
	if err != nil {
		return false
	}
	b, err := url.Parse(second)
	if err != nil {
		return false
	}
	if a.Host != b.Host || a.Path != b.Path {
		return false
	}

	others := b.Query()
	for name, values := range a.Query() {
		if name != "usp" && others.Has(name) && !slices.Equal(values, others[name]) {
			return false
		}
	}
	return true
}
