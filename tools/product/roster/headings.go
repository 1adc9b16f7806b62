package roster

import (
	"strings"

	"prodsec/rules/lazyregexp"
	"prodsec/tools/sheet"
)

var (
	// decoratedHeading matches text that is formatted as a heading: "Cloud:", "--- Cloud ---", "## Cloud" or
	// "Cloud (12 products)".
	decoratedHeading = lazyregexp.New(`(?i)[:：]$|^[-=*#~>_—–]{2,}\s|^[-=*#~_—–]+.*\s[-=*#~_—–]+$|` +
		`^[-=*]{2,}.*[-=*]{2,}$|^[▶►▼■●•]|\(\d+ (products?|apps?|applications?|items?)\)$`)

	// groupName matches endings that are common in the name of a group and rare in the name of a product.
	groupName = lazyregexp.New(`(?i)\b(products|applications|apps|services|systems|tools|platforms|devices|` +
		`team|division|department|unit|portfolio|retired|legacy|others?)$|\(\d+\)$`)
)

// findHeadings returns the lines of the rows that are section headings. A product that has only a name
// looks much the same, so the rest of the table decides. A row that is still uncertain counts as a heading,
// because a skipped row is reported, while a product that is created by mistake cannot be removed.
func (l layout) findHeadings() map[int]bool {
	var (
		headings  = map[int]bool{}
		uncertain []int // indexes of lone names above a full row
		hasMarked bool  // the table marks its headings, by decoration, bold text, gaps or merged cells
		bareNames int   // lone names with no product directly below
	)
	top := l.countTopHeadings()
	for i, r := range l.Rows {
		text := l.loneName(r)
		switch {
		case text == "" || l.skipReason(r) != "":
			hasMarked = hasMarked || r.Banner
		case decoratedHeading.MatchString(text) || l.isSetApart(i):
			headings[r.Line] = true
			hasMarked = true
		case groupName.MatchString(text) && l.nextRowHas(i, 2):
			headings[r.Line] = true
		case i < top || l.nextRowIsProduct(i):
			uncertain = append(uncertain, i)
		default:
			bareNames++
		}
	}

	// A table that starts with a heading has sections, even if one is empty or a product has only a name.
	mostlyHeadings := top > 0 && bareNames < len(uncertain)
	hasSections := !hasMarked && (bareNames == 0 || mostlyHeadings)
	hasHeadings := len(headings) > 0
	for _, i := range uncertain {
		r := l.Rows[i]
		isTopHeading := i < top && hasHeadings
		if hasSections || isTopHeading || isUpperCase(l.loneName(r)) {
			headings[r.Line] = true
		}
	}
	return headings
}

// isUpperCase reports whether text is all in capitals. Short text does not count, since it may be an acronym.
func isUpperCase(text string) bool {
	return len(text) > 5 && text == strings.ToUpper(text) && text != strings.ToLower(text)
}

// countTopHeadings returns how many of the first rows could be headings: a lone name above the first
// product, and perhaps another above that. It counts two only if a later section has a heading too.
func (l layout) countTopHeadings() int {
	isLone := func(i int) bool { return i < len(l.Rows) && l.loneName(l.Rows[i]) != "" }
	if isLone(0) && l.nextRowIsProduct(0) {
		return 1
	}
	if !isLone(0) || !isLone(1) || !l.nextRowIsProduct(1) {
		return 0
	}
	for i := 2; i < len(l.Rows); i++ {
		if isLone(i) && l.nextRowIsProduct(i) {
			return 2
		}
	}
	return 0
}

// nextRowIsProduct reports whether the row after i is clearly a product: it has three cells, or an id and a name.
func (l layout) nextRowIsProduct(i int) bool {
	if !l.nextRowHas(i, 2) {
		return false
	}

	next := l.Rows[i+1]
	hasIDAndName := l.Cell(next, fieldID) != "" && l.Cell(next, fieldName) != ""
	return hasIDAndName || l.nextRowHas(i, 3)
}

// loneName returns the text of a row that has only a name, or only words in the id column. Otherwise it returns "".
func (l layout) loneName(r sheet.Row) string {
	name := l.Cell(r, fieldName)
	id := l.Cell(r, fieldID)
	hasOneKey := (name == "") != (id == "")
	if !hasOneKey || len(r.Filled()) > 1 {
		return ""
	}

	_, hasNameColumn := l.Columns[fieldName]
	if id != "" && (!hasNameColumn || looksLikeID(id)) {
		return ""
	}

	text := sheet.Clean(name + id)
	if strings.HasPrefix(text, "'") { // escaped, so it is a product
		return ""
	}
	return text
}

func looksLikeID(text string) bool {
	return !strings.Contains(text, " ") && strings.ContainsAny(text, "0123456789")
}

// isSetApart reports whether a row is bold next to one that is not, or starts a block of fuller rows.
func (l layout) isSetApart(i int) bool {
	if i+1 == len(l.Rows) {
		return false
	}

	besidePlainRow := !l.Rows[i+1].Bold || (i > 0 && !l.Rows[i-1].Bold)
	if l.Rows[i].Bold && besidePlainRow {
		return true
	}
	return l.followsGap(i) && l.nextRowHas(i, 2)
}

// followsGap reports whether there is an empty row above row i.
func (l layout) followsGap(i int) bool {
	return i > 0 && l.Rows[i].Line > l.Rows[i-1].Line+1
}

// nextRowHas reports whether the row after i has at least the given number of filled cells.
func (l layout) nextRowHas(i, cells int) bool {
	return i+1 < len(l.Rows) && len(l.Rows[i+1].Filled()) >= cells
}
