package extract

import (
	"cmp"
	"strings"

	"prodsec/rules/document"
)

// A builder gathers a file's text, up to [document.MaxSize], and notes what is left unread.
type builder struct {
	text     strings.Builder
	newlines int
	// separator is written before the next text, so that empty paragraphs and cells leave nothing.
	separator string

	// asides wait for the end of the line, so that they do not split it.
	asides     []*aside
	asideBytes int

	pages    document.Pages
	coverage document.Coverage
	hasBody  bool
	isFull   bool
}

// An aside is text that is scanned, but is not part of what the document says. It becomes one labelled line.
type aside struct {
	label string
	text  strings.Builder
}

func newBuilder(format document.Format) *builder {
	return &builder{coverage: document.Coverage{Format: format}}
}

// write adds to the current line.
func (b *builder) write(text string) {
	if text == "" {
		return
	}
	if strings.Contains(b.separator, "\n") {
		b.flushAsides()
	}
	b.endAside()
	b.put(text)
	b.hasBody = b.hasBody || strings.TrimSpace(text) != ""
}

// separate sets what comes between the text so far and the next.
func (b *builder) separate(separator string) {
	b.separator = separator
	b.endAside()
}

// writeLine adds text on lines of its own.
func (b *builder) writeLine(text string) {
	text = strings.TrimSpace(text)
	if text == "" {
		return
	}
	b.separator = cmp.Or(b.separator, "\n")
	b.write(text)
	b.separate("\n")
}

// writeAside continues the last aside, if that has this label and is not yet written. So a secret stays in one piece.
func (b *builder) writeAside(label, text string) {
	b.asideBytes += len(label) + len(text)
	if b.asideBytes > 4*document.MaxSize {
		b.isFull = true
		return
	}
	if len(b.asides) == 0 || b.asides[len(b.asides)-1].label != label {
		b.asides = append(b.asides, &aside{label: label})
	}
	b.asides[len(b.asides)-1].text.WriteString(text)
}

// addAside adds an aside that has a line of its own.
func (b *builder) addAside(label, text string) {
	if strings.TrimSpace(text) == "" {
		return
	}
	b.asides = append(b.asides, &aside{label: label})
	b.writeAside(label, text)
	b.asides = append(b.asides, &aside{})
}

// endAside keeps the last aside's words apart from those that follow.
func (b *builder) endAside() {
	if len(b.asides) > 0 {
		b.asides[len(b.asides)-1].text.WriteByte(' ')
	}
}

func (b *builder) flushAsides() {
	after := b.separator
	if !strings.Contains(after, "\n") {
		after = "\n"
	}
	before := after
	for _, a := range b.asides {
		words := strings.Fields(a.text.String())
		if len(words) == 0 {
			continue
		}
		b.separator = before
		b.put(a.label + strings.Join(words, " "))
		b.separator = after
		before = "\n"
	}
	b.asides = nil
}

// startPage must be called for every page, in order, even an empty one.
func (b *builder) startPage() {
	b.flushAsides()
	b.separator = "\n\n"
	line := 1
	if b.text.Len() > 0 && len(b.pages) > 0 {
		line += b.newlines + len(b.separator)
	}
	b.pages = append(b.pages, line)
}

// A NUL cannot be stored, so it becomes another character that the scan reports.
var storable = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ", "\x00", "\x01")

func (b *builder) put(text string) {
	if b.isFull {
		return
	}
	if b.text.Len() > 0 {
		text = b.separator + text
	}
	b.separator = ""
	text = storable.Replace(strings.ToValidUTF8(text, "\ufffd"))
	if room := document.MaxSize - b.text.Len(); len(text) > room {
		b.isFull = true
		// It is cut between words, because half of a secret would not be masked.
		text = text[:max(0, strings.LastIndexAny(text[:room], " \n"))]
	}
	b.text.WriteString(text)
	b.newlines += strings.Count(text, "\n")
}

// skip notes that something is unread. Only the first reason is kept, but one for the whole file comes before one
// for a page, since a list of pages would say that the rest was read.
func (b *builder) skip(gap document.Gap) {
	if b.coverage.Gap == "" || len(b.coverage.UnreadPages) > 0 {
		b.coverage.Gap = gap
		b.coverage.UnreadPages = nil
	}
}

// skipPages notes that the pages from first to last are unread. They count from 1.
func (b *builder) skipPages(gap document.Gap, first, last int) {
	if b.coverage.Gap != "" && len(b.coverage.UnreadPages) == 0 {
		return
	}
	if b.coverage.Gap == "" || gap != document.NoText {
		b.coverage.Gap = gap
	}
	for page := first; page <= last; page++ {
		b.coverage.UnreadPages = append(b.coverage.UnreadPages, page)
	}
}

func (b *builder) finish() document.Extraction {
	b.flushAsides()
	if b.isFull && b.coverage.Gap != document.OverLimit {
		b.skip(document.OverLimit)
	}
	if !b.hasBody {
		b.skip(cmp.Or(b.coverage.Gap, document.NoText))
	}
	b.coverage.Partly = b.coverage.Gap != "" && b.hasBody
	return document.Extraction{Source: b.text.String(), Pages: b.pages, Coverage: b.coverage}
}
