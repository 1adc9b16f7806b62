package checklist

import (
	"sort"
	"strings"

	"prodsec/rules/document"
	"prodsec/rules/lazyregexp"
	"prodsec/rules/phrase"
)

// A unit is a sentence, a heading or a whole row of a table.
type unit struct {
	phrase.Sentence
	text string
	// isHeader marks the first row of a table.
	isRow, isHeader bool
}

// An outline is a document, divided into units.
type outline struct {
	body      string
	parsed    *phrase.Text
	units     []unit
	isDiagram bool
	// titles holds the plain words of each heading. A table of contents repeats them.
	titles map[string]bool
}

func readOutline(text document.Text) *outline {
	o := &outline{
		body:      text.Body,
		parsed:    phrase.Read(text.Body),
		isDiagram: text.Format == document.DrawIO,
		titles:    map[string]bool{},
	}
	for _, s := range o.parsed.Sentences() {
		o.add(s)
	}
	for _, u := range o.units {
		if u.IsHeading {
			o.titles[plainWords(u.text)] = true
		}
	}
	return o
}

// add joins the sentences of a row into one unit.
func (o *outline) add(s phrase.Sentence) {
	var last unit
	if len(o.units) > 0 {
		last = o.units[len(o.units)-1]
	}
	breaks := strings.Count(o.body[last.End:s.Start], "\n")
	if breaks == 0 && last.isRow {
		last.End = s.End
		last.text = o.body[last.Start:last.End]
		o.units[len(o.units)-1] = last
		return
	}

	u := unit{Sentence: s, text: o.body[s.Start:s.End]}
	if beginsLine := breaks > 0 || len(o.units) == 0; beginsLine && !s.IsHeading {
		line, _, _ := strings.Cut(o.body[s.Start:], "\n")
		u.isRow = strings.HasPrefix(line, "|") || strings.Contains(line, " | ")
		u.isHeader = u.isRow && (!last.isRow || breaks > 1)
	}
	o.units = append(o.units, u)
}

// unitAt returns the index of the unit that has the byte at this offset.
func (o *outline) unitAt(offset int) int {
	return sort.Search(len(o.units), func(i int) bool { return o.units[i].End > offset })
}

// The ranks of headings that have no marks. A lower rank is a larger section.
const (
	numberedRank = 100
	plainRank    = 200
)

var headingStart = lazyregexp.New(`^([#=]*)[\s*_]*(\d{1,2}(?:\.\d{1,2})*\b)?`)

// rank goes by a heading's marks, and then by its number, since all of a Word file's headings have one mark.
func (o *outline) rank(u unit) int {
	parts := headingStart.FindStringSubmatch(u.text)
	marks, number := len(parts[1]), parts[2]
	depth := strings.Count(number, ".")
	switch after := o.body[u.End:]; {
	case marks > 0:
		return 10*marks + depth
	case strings.HasPrefix(after, "\n==="):
		return 10
	case strings.HasPrefix(after, "\n---"):
		return 20
	case number != "":
		return numberedRank + depth
	default:
		return plainRank
	}
}

// isInContents reports whether a unit is an entry of a table of contents.
func (o *outline) isInContents(u unit) bool {
	return contentsEntry.MatchString(u.text) || !u.IsHeading && o.titles[plainWords(u.text)]
}

// cells divides a row at its bars.
func cells(row unit) []passage {
	var all []passage
	start := row.Start
	for cell := range strings.SplitSeq(row.text, "|") {
		all = append(all, passage{start: start, end: start + len(cell)})
		start += len(cell) + 1
	}
	return all
}
