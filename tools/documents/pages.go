package documents

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"prodsec/rules/document"
)

// A PageStart says at which character of a document's text one of its file's pages begins.
type PageStart struct {
	Page   int `json:"page"`
	Offset int `json:"offset"`
}

// pageStarts lists the pages that have any text.
func pageStarts(text string, pages document.Pages) []PageStart {
	if len(pages) == 0 {
		return nil
	}
	var (
		starts                 []PageStart
		number, offset, latest int
	)
	for line := range strings.Lines(text) {
		number++
		if page := pages.Of(number); page != latest {
			starts = append(starts, PageStart{Page: page, Offset: offset})
			latest = page
		}
		offset += utf8.RuneCountInString(line)
	}
	return starts
}

// startsBetween returns the pages that have any of the characters from first up to end.
func startsBetween(starts []PageStart, first, end int) []PageStart {
	for len(starts) > 1 && starts[1].Offset <= first {
		starts = starts[1:]
	}
	for len(starts) > 0 && starts[len(starts)-1].Offset >= end {
		starts = starts[:len(starts)-1]
	}
	return starts
}

// withPageNumbers puts its number above each page of a text that begins at offset.
func withPageNumbers(text string, offset int, starts []PageStart) string {
	runes := []rune(text)
	var numbered strings.Builder
	done := 0
	for _, start := range startsBetween(starts, offset, offset+len(runes)) {
		next := max(0, start.Offset-offset)
		fmt.Fprintf(&numbered, "%s[Page %d]\n", string(runes[done:next]), start.Page)
		done = next
	}
	return numbered.String() + string(runes[done:])
}
