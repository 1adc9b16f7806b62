package mention

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/store/nameindex"
	"prodsec/tools"
)

// Products returns those that a file may be for: the caller's own and, for a reviewer, those that text names.
func Products(c *tools.Context, text string) ([]rules.Facts, error) {
	products, err := c.OwnedBy(c.Caller.Person)
	if err != nil {
		return nil, err
	}
	if c.Caller.Role < tools.Reviewer {
		return products, nil
	}

	named := namedIn(text)
	if err := c.SearchNames(named); err != nil {
		return nil, err
	}
	for _, listing := range named.Best() {
		if slices.ContainsFunc(products, func(f rules.Facts) bool { return f.Product.ID == listing.ID }) {
			continue
		}
		f, err := c.Product(listing.ID)
		if err != nil {
			return nil, err
		}
		if !f.Product.IsRetired() {
			products = append(products, f)
		}
	}
	return products, nil
}

// namedIn returns the search for the products whose id or name the text has.
func namedIn(text string) *nameindex.Ranking[nameindex.Product] {
	words := spacedWords(text)
	return &nameindex.Ranking[nameindex.Product]{
		Table: nameindex.ListedProducts,
		Score: func(p nameindex.Product) int {
			if strings.Contains(words, spacedWords(p.ID)) || strings.Contains(words, spacedWords(p.Name)) {
				return 1
			}
			return 0
		},
		Bound: func(ix *nameindex.Index, ceilings nameindex.Ceilings) {
			ceilings.Raise(ix.Among(nameindex.ProductID, strings.Fields(words)), 1)
			ceilings.Raise(ix.Among(nameindex.ProductName, strings.Fields(words)), 1)
		},
	}
}

// Has reports whether text has all the words of name, together and in order.
func Has(text, name string) bool { return strings.Contains(spacedWords(text), spacedWords(name)) }

// spacedWords puts a space on each side of every word, so that a search matches only whole words.
func spacedWords(text string) string {
	return " " + strings.Join(spell.LooseWords(text), " ") + " "
}
