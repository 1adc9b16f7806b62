package checklist

import (
	"slices"
	"strings"

	"prodsec/rules/phrase"
)

const (
	// lookahead is how many units after a heading are tried for its passage.
	lookahead = 30
	// shortPassage is the length in bytes below which a passage takes in the next sentence too.
	shortPassage = 100
	// minContext is how many words a sentence needs besides the phrase, to be more than a title.
	minContext = 4
)

// passageUnder returns what a heading, a column or a label introduces, if the match is one.
func (o *outline) passageUnder(m phrase.Match) (passage, bool) {
	i := o.unitAt(m.Start)
	u := o.units[i]
	switch {
	case o.isDiagram:
		return o.labelAt(m, u)
	case u.Stance != phrase.Stated || len(u.text) > maxUnit:
		return passage{}, false
	case u.isRow:
		return o.passageInTable(m, i)
	}

	label, value, hasColon := strings.Cut(u.text, ":")
	isLabel := hasColon && m.End <= u.Start+len(label)
	if u.IsHeading && !isLabel {
		label, value = u.text, ""
	}
	if !u.IsHeading && !isLabel || !isTitleOf(m, label, u.Start) || o.isInContents(u) {
		return passage{}, false
	}
	if strings.Trim(value, "*_ ") != "" && !u.IsHeading {
		p := passage{start: u.End - len(value), end: u.End, under: title(label)}
		return p, saysSomething(value) && countWords(value) >= 2
	}
	p, found := o.firstOfSection(i)
	p.under = title(label)
	return p, found
}

// labelAt returns the label of a diagram's shape, which needs nothing under it. A page's name is not one.
func (o *outline) labelAt(m phrase.Match, u unit) (passage, bool) {
	before, after := o.body[u.Start:m.Start], o.body[m.End:u.End]
	rest, _, _ := strings.Cut(after, "\n")
	p := passage{start: u.Start + strings.LastIndex(before, "\n") + 1, end: m.End + len(rest)}
	label := o.body[p.start:p.end]
	return p, !strings.HasPrefix(label, "# ") && !isCaption(label) && saysSomething(label)
}

// firstOfSection returns the first thing that is said under the heading, or after the label, at index i.
func (o *outline) firstOfSection(i int) (passage, bool) {
	isMarked := o.units[i].IsHeading && o.rank(o.units[i]) < numberedRank
	var shortLine passage // a line of a few words looks like a heading, but may be all that a section has
	isPutOff := false
	for j := i + 1; j < min(i+lookahead, len(o.units)); j++ {
		u := o.units[j]
		switch {
		case o.endsSection(o.units[i], u):
			return shortLine, shortLine.end > 0
		case isUnwritten(u.text):
			isPutOff = !u.isRow
		case u.IsHeading && o.rank(u) < plainRank:
			isPutOff = u.Stance != phrase.Stated
		case isPutOff || !o.hasContent(u):
		case !u.IsHeading:
			if p, isWhole := o.extend(j); isWhole {
				return p, true
			}
		case isMarked && shortLine.end == 0:
			shortLine = passage{start: u.Start, end: u.End}
		}
	}
	return shortLine, shortLine.end > 0
}

// endsSection reports whether next begins what follows the section of a heading or a label.
func (o *outline) endsSection(head, next unit) bool {
	switch {
	case !head.IsHeading:
		return next.IsHeading || beginsWithLabel(next.text)
	case next.IsHeading:
		return o.rank(next) <= o.rank(head)
	default:
		return o.rank(head) == plainRank && isBareLabel(next.text)
	}
}

// hasContent reports whether a unit is the author's own statement. It may be in a list of what could happen.
func (o *outline) hasContent(u unit) bool {
	if u.Stance == phrase.Denied || u.isHeader || len(u.text) > maxUnit || o.isInContents(u) {
		return false
	}
	if !u.isRow {
		return saysSomething(u.text) && countWords(u.text) >= 2
	}
	filled := slices.DeleteFunc(cells(u), func(c passage) bool { return !saysSomething(o.body[c.start:c.end]) })
	return len(filled) >= 2 && !isUnwritten(u.text)
}

// extend returns the unit at index i, with those after it while it is short. One that ends in a colon is whole only
// with what it introduces.
func (o *outline) extend(i int) (p passage, isWhole bool) {
	p = passage{start: o.units[i].Start, end: o.units[i].End}
	isWhole = !endsInColon(o.units[i].text)
	for _, next := range o.units[i+1 : min(i+lookahead, len(o.units))] {
		isContent := o.hasContent(next)
		isEnough := p.end-p.start >= shortPassage || next.IsHeading || next.isRow || o.units[i].isRow || !isContent
		if isWhole && isEnough || isUnwritten(next.text) || next.IsHeading && o.rank(next) < o.rankAt(i) {
			break
		}
		p.end = next.End
		isWhole = isContent && !next.IsHeading || isWhole
	}
	return p, isWhole
}

// rankAt returns the least rank of a heading that is inside the section of the unit at index i.
func (o *outline) rankAt(i int) int {
	for _, u := range slices.Backward(o.units[max(i-lookahead, 0):i]) {
		if u.IsHeading && o.rank(u) < plainRank {
			return o.rank(u) + 1
		}
	}
	return plainRank
}

// passageInTable returns the first filled cell under a column's name, or the cell beside a row's name.
func (o *outline) passageInTable(m phrase.Match, i int) (passage, bool) {
	row := cells(o.units[i])
	column := slices.IndexFunc(row, func(c passage) bool { return c.end >= m.End })
	name := o.body[row[column].start:row[column].end]
	if !isTitleOf(m, name, row[column].start) {
		return passage{}, false
	}

	var candidates []passage
	if o.units[i].isHeader {
		candidates = o.column(i, column)
	} else if plainWords(o.body[row[0].start:row[column].start]) == "" && column+1 < len(row) {
		candidates = row[column+1 : column+2]
	}
	for _, cell := range candidates {
		if text := o.body[cell.start:cell.end]; saysSomething(text) && !isIdentifier(text) {
			cell.under = title(name)
			return cell, true
		}
	}
	return passage{}, false
}

// column returns the first cells of a column, under the header at index i.
func (o *outline) column(i, column int) []passage {
	var all []passage
	for _, u := range o.units[i+1 : min(i+lookahead, len(o.units))] {
		if !u.isRow || u.isHeader {
			break
		}
		if row := cells(u); column < len(row) {
			all = append(all, row[column])
		}
	}
	return all
}

// passageAround returns the match's sentence, if that says something about the phrase.
func (o *outline) passageAround(m phrase.Match) (passage, bool) {
	i := o.unitAt(m.Start)
	u := o.units[i]
	isBare := countWords(m.Quote)-countWords(m.Phrase) < minContext
	isAside := u.Stance != phrase.Stated || isPlan(u.text) || isCaption(u.text)
	if isBare || isAside || u.IsHeading || !o.hasContent(u) {
		return passage{}, false
	}
	if endsInColon(u.text) {
		return o.extend(i)
	}

	from := max(u.Start, m.End-len(m.Quote))
	start := from + max(strings.Index(o.body[from:u.End], m.Quote), 0)
	return passage{start: start, end: min(start+len(m.Quote), u.End)}, true
}
