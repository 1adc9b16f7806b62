package store

import (
	"fmt"

	"prodsec/rules/search"
)

// A Shelf is a part of the search index that the same people may read. It is a range of partition names.
type Shelf struct{ first, last string }

// The shelves that do not belong to one product. A product's partition is "p" and its id,
// so the range from "p" to "q" covers every product.
var (
	controlShelf = Shelf{"c", "c"}
	// Guides are for every member.
	Guides = Shelf{"g", "g"}
	// AllEvidence is the evidence of every product.
	AllEvidence = Shelf{"p", "q"}
)

// EvidenceOf is the shelf of one product's evidence.
func EvidenceOf(productID string) Shelf { return Shelf{"p" + productID, "p" + productID} }

// productIDRange returns the least and the greatest product id of the shelf's documents. A guide's is empty.
func (s Shelf) productIDRange() []any {
	if s == AllEvidence {
		return list("\x01", "\U0010ffff")
	}
	return list(s.productID(), s.productID())
}

// productID is for any shelf but [AllEvidence].
func (s Shelf) productID() string { return s.first[1:] }

// nextItem numbers a new control or document. They share one series, since they share the index.
func (tx *Tx) nextItem() (int, error) { return tx.nextNumber("item") }

// index replaces an item's terms in the index.
func (tx *Tx) index(item int, shelf Shelf, weights map[string]float64) error {
	return tx.indexAll(shelf, map[int]map[string]float64{item: weights})
}

// indexAll is [Tx.index] for the weights of several items, by their numbers.
func (tx *Tx) indexAll(shelf Shelf, weightsOf map[int]map[string]float64) error {
	for item := range weightsOf {
		if err := tx.exec(`DELETE FROM postings WHERE item = $1`, item); err != nil {
			return fmt.Errorf("index: %w", err)
		}
	}
	rows := tx.insertInto(`postings (term, shelf, item, weight)`, "")
	for item, weights := range weightsOf {
		for term, weight := range weights {
			rows.add(term, shelf.first, item, weight)
		}
	}
	if err := rows.finish(); err != nil {
		return fmt.Errorf("index: %w", err)
	}
	return tx.replan(len(weightsOf), "postings")
}

// rank reads only the given shelves, so that not even a score reveals what is on another.
func (tx *Tx) rank(terms []string, shelves []Shelf, items int) ([]search.Hit, error) {
	const query = `SELECT item, weight FROM postings WHERE term = $1 AND shelf BETWEEN $2 AND $3`
	postings, err := Gather(tx, terms, func(term string) ([]search.Hit, error) {
		var (
			hit  search.Hit
			hits []search.Hit
		)
		columns := list(&hit.Item, &hit.Score)
		err := Together(tx, shelves, func(shelf Shelf) error {
			return tx.each(query, list(term, shelf.first, shelf.last), columns, func() { hits = append(hits, hit) })
		})
		return hits, err
	})
	if err != nil {
		return nil, fmt.Errorf("search: %w", err)
	}
	return search.Rank(postings, items), nil
}
