package document

import (
	"slices"
	"strings"
)

// The labels that begin a line of extracted text which is not part of what the document says.
const (
	CommentLabel = "[Comment] "
	DeletedLabel = "[Deleted text] "
	HiddenLabel  = "[Hidden text] "
	// DetailLabel is for a link's address, a field's code and a file's properties.
	DetailLabel = "[Detail] "
)

var asideLabels = []string{CommentLabel, DeletedLabel, HiddenLabel, DetailLabel}

// A Text is what a document says, fit to be quoted.
type Text struct {
	Name string
	// Body has its secrets masked. Comments, and hidden and deleted text, are left out, but lines keep their numbers.
	// It is empty if the file is unread.
	Body  string
	Pages Pages
	Coverage
}

// NewText takes the text that [Scan] made safe.
func NewText(name, safe string, pages Pages, coverage Coverage) Text {
	t := Text{Name: name, Body: safe, Pages: pages, Coverage: coverage}
	if coverage.Format == "" {
		return t
	}

	lines := strings.Split(safe, "\n")
	for i, line := range lines {
		if slices.ContainsFunc(asideLabels, func(label string) bool { return strings.HasPrefix(line, label) }) {
			lines[i] = ""
		}
	}
	t.Body = strings.Join(lines, "\n")
	return t
}

// PageAt returns the page of the byte at this offset in the body, or 0 if there are no pages.
func (t Text) PageAt(offset int) int {
	return t.Pages.Of(1 + strings.Count(t.Body[:offset], "\n"))
}

// Quotable returns what the document says.
func (r Reading) Quotable() Text { return NewText(r.Name, r.Text, r.Pages, r.Coverage) }
