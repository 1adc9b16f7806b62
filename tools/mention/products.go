package mention

import (
	"slices"
	"strings"

	"prodsec/rules"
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

	listings, err := c.Listings()
	if err != nil {
		return nil, err
	}
	words := spacedWords(text)
	for _, listing := range listings {
		if !strings.Contains(words, spacedWords(listing.ID)) && !strings.Contains(words, spacedWords(listing.Name)) {
			continue
		}
		if slices.ContainsFunc(products, func(f rules.Facts) bool { return f.Product.ID == listing.ID }) {
			continue
		}
		f, err := c.Product(listing.ID)
		if err != nil {
			return nil, err
		}
		products = append(products, f)
	}
	return products, nil
}

// Has reports whether text has all the words of name, together and in order.
func Has(text, name string) bool { return strings.Contains(spacedWords(text), spacedWords(name)) }

// spacedWords puts a space on each side of every word, so that a search matches only whole words.
func spacedWords(text string) string {
	return " " + strings.Join(WordsIn(text), " ") + " "
}
