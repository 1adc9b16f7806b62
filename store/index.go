package store

import (
	"prodsec/rules/search"
)

// A Shelf is a part of the search index that has the same readers.
type Shelf struct{ first, last string }

// The shelves that are no one product's. Their names sort as they do so that each is a range.
var (
	controlShelf = Shelf{"c", "c"}
	// Guides are for every member.
	Guides = Shelf{"g", "g"}
	// AllEvidence is that of every product.
	AllEvidence = Shelf{"p", "q"}
)

// EvidenceOf is the shelf of one product's evidence.
func EvidenceOf(productID string) Shelf { return Shelf{"p" + productID, "p" + productID} }

func (tx *Tx) nextItem() (int, error) {
	_, number, err := tx.nextID("item")
	return number, err
}

// index replaces what the index holds of an item.
func (tx *Tx) index(item int, shelf Shelf, weights map[string]float64) error {
	err := tx.exec(`DELETE FROM postings WHERE item = $1`, item)
	for term, weight := range weights {
		if err == nil {
			err = tx.exec(`INSERT INTO postings (term, shelf, item, weight) VALUES ($1, $2, $3, $4)`, term, shelf.first, item, weight)
		}
	}
	return wrap("index", err)
}

// rank looks only at the given shelves, so that not even a score tells of what is on another.
func (tx *Tx) rank(terms []string, shelves []Shelf, items int) ([]search.Hit, error) {
	var hit search.Hit
	postings := make([][]search.Hit, len(terms))
	for i, term := range terms {
		for _, shelf := range shelves {
			err := tx.each(`SELECT item, weight FROM postings WHERE term = $1 AND shelf BETWEEN $2 AND $3`, list(term, shelf.first, shelf.last),
				list(&hit.Item, &hit.Score), func() { postings[i] = append(postings[i], hit) })
			if err != nil {
				return nil, wrap("search", err)
			}
		}
	}
	return search.Rank(postings, items), nil
}
