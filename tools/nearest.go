package tools

import (
	"strings"
	"unicode/utf8"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store/nameindex"
)

func (c *Context) noSuchProduct(field, ref string) error {
	typed := typedName(rules.Fold(ref))
	nearest := typed.nearest()
	if err := c.SearchNames(nearest); err != nil {
		return err
	}
	refusal := Refuse(NotFound, "There is no product “%s”.", ref).On(field)
	for _, p := range nearest.Best() {
		refusal.Choices = append(refusal.Choices, Choice{ID: p.ID, Name: p.Name, Partial: typed.score(p) == wordsScore})
	}
	if nearest.IsTableEmpty() {
		refusal.Message += " None is registered yet; an admin can add them with prodsec import."
	}
	return refusal
}

// A typedName is what someone has typed for a product, as [rules.Fold] gives it.
type typedName string

// Whole words of a name rank first, then a typo, and then any other part of the name.
const (
	wordsScore = 100
	// typoScore loses one for each edit.
	typoScore    = 99
	overlapScore = 1
)

// The lengths in bytes from which a typed name is looked for inside a name, and compared with the name's words.
const (
	minOverlap  = 3
	minWordTypo = 4
)

// nearest returns the search for the products that typed may stand for.
func (typed typedName) nearest() *nameindex.Ranking[nameindex.Product] {
	return &nameindex.Ranking[nameindex.Product]{
		Table: nameindex.ListedProducts,
		Limit: MaxChoices,
		Score: typed.score,
		Bound: typed.bound,
	}
}

// score is 0 if typed does not stand for the product.
func (typed typedName) score(p nameindex.Product) int {
	text, name := string(typed), rules.Fold(p.Name)
	if strings.Contains(" "+name+" ", " "+text+" ") {
		return wordsScore
	}

	score := 0
	if len(text) >= minOverlap && (strings.Contains(name, text) || strings.HasPrefix(text, name+" ")) {
		score = overlapScore
	}
	for _, spelling := range typed.spellings(p.ID, name) {
		if edits, near := spell.Distance(text, spelling); near {
			score = max(score, typoScore-edits)
		}
	}
	return score
}

// spellings lists what typed may be a typo of: the id, the name, and each run of as many words of the name.
func (typed typedName) spellings(id, name string) []string {
	all := []string{strings.ToLower(id), name}
	if len(typed) < minWordTypo {
		return all
	}
	length := strings.Count(string(typed), " ") + 1
	words := strings.Fields(name)
	for start := 0; start+length <= len(words); start++ {
		all = append(all, strings.Join(words[start:start+length], " "))
	}
	return all
}

func (typed typedName) bound(ix *nameindex.Index, ceilings nameindex.Ceilings) {
	text := string(typed)
	ceilings.Raise(ix.Containing(nameindex.ProductName, " "+text+" "), wordsScore)
	typed.boundTypos(ix, nameindex.ProductID, ceilings)
	typed.boundTypos(ix, nameindex.ProductName, ceilings)
	if len(text) < minOverlap {
		return
	}
	ceilings.Raise(ix.Containing(nameindex.ProductName, text), overlapScore)
	for at, r := range text {
		if r == ' ' {
			ceilings.Raise(ix.Keyed(nameindex.ProductName, text[:at]), overlapScore)
		}
	}
}

func (typed typedName) boundTypos(ix *nameindex.Index, column nameindex.Column, ceilings nameindex.Ceilings) {
	text := string(typed)
	maxEdits := spell.MaxEdits(text)
	isComparedWhole := column == nameindex.ProductID || len(text) < minWordTypo
	lengths := ix.Lengths(column)
	for row, edits := range ix.Near(column, " "+text+" ", maxEdits) {
		isTooLong := isComparedWhole && int(lengths[row]) > len(text)+maxEdits*utf8.UTFMax
		if !isTooLong {
			ceilings[row] = max(ceilings[row], typoScore-edits)
		}
	}
}
