package document

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A Gap is a reason why a file, or a part of it, is unread. Its values are stored.
type Gap string

// The reasons.
const (
	Waiting   Gap = "waiting"
	NoText    Gap = "no_text"
	Encrypted Gap = "encrypted"
	Broken    Gap = "broken"
	OverLimit Gap = "over_limit"
	Embedded  Gap = "embedded_files"
	OldWord   Gap = "old_word_format"
	// Unsupported is for a link, and for a file of a kind that is never read.
	Unsupported Gap = "unsupported"
	Erased      Gap = "erased"
)

var gapWords = map[Gap]string{
	Waiting:     "it is still in line to be read",
	NoText:      "no text could be taken out, as with a scan or a picture",
	Encrypted:   "it is encrypted",
	Broken:      "it is damaged",
	OverLimit:   "it is over the limits for reading",
	Embedded:    "it has other files inside it",
	OldWord:     "it is in Word's old format, and not .docx",
	Unsupported: "it is not text, PDF, Word or draw.io",
	Erased:      "an admin has erased it",
}

// Coverage says how much of a file is in its text. The zero value is for a text file, which is read whole.
type Coverage struct {
	Format Format `json:"format,omitempty"`
	// Gap is set if anything is unread. Partly is then true if there is some text all the same.
	Gap    Gap  `json:"unread,omitempty"`
	Partly bool `json:"partly_read,omitempty"`
	// UnreadPages are in order, and count from 1. They are listed only if other pages were read.
	UnreadPages []int `json:"unread_pages,omitempty"`
}

// IsUnread reports whether nothing at all was read.
func (c Coverage) IsUnread() bool { return c.Gap != "" && !c.Partly }

// Problem says in a sentence what is unread, and why. It returns "" if the file was read whole.
func (c Coverage) Problem() string {
	why := gapWords[c.Gap]
	switch {
	case c.Gap == "":
		return ""
	case !c.Partly:
		return fmt.Sprintf("This file is unread: %s.", why)
	case len(c.UnreadPages) == 0:
		return fmt.Sprintf("Part of this file is unread: %s.", why)
	case len(c.UnreadPages) == 1:
		return fmt.Sprintf("Page %d is unread: %s.", c.UnreadPages[0], why)
	default:
		return fmt.Sprintf("Pages %s are unread: %s.", pageRanges(c.UnreadPages), why)
	}
}

// pageRanges turns 1, 2, 3 and 7 into "1-3, 7". It cuts a long list short.
func pageRanges(pages []int) string {
	const maxRanges = 10
	var ranges []string
	for len(pages) > 0 && len(ranges) < maxRanges {
		n := 1
		for n < len(pages) && pages[n] == pages[n-1]+1 {
			n++
		}
		text := strconv.Itoa(pages[0])
		if n > 1 {
			text += "-" + strconv.Itoa(pages[n-1])
		}
		ranges = append(ranges, text)
		pages = pages[n:]
	}
	if len(pages) > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(ranges, ", "), len(pages))
	}
	return strings.Join(ranges, ", ")
}

// Pages holds the line on which each page begins. It is empty if the format has no pages.
type Pages []int

// Of returns the page that a line is on, or 0 if there are no pages. Both count from 1.
func (p Pages) Of(line int) int {
	page, _ := slices.BinarySearch(p, line+1)
	return page
}

// An Extraction is the text that was taken out of a file, with its secrets. It has at most [MaxSize] bytes.
type Extraction struct {
	Source string
	Pages  Pages
	Coverage
}
