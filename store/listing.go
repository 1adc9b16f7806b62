package store

import (
	"fmt"
)

// A Listing names a product without loading it.
type Listing struct {
	ID      string `json:"product_id"`
	Name    string `json:"product_name"`
	Channel string `json:"-"`
}

func (l *Listing) columns() []any { return list(&l.ID, &l.Name, &l.Channel) }

// FirstListings names the first products in service, ordered by id.
func (tx *Tx) FirstListings(limit int) ([]Listing, error) {
	return tx.listings(inService+byProduct+` LIMIT $1`, limit)
}

// ListingsWithRetired names every product, ordered by id.
func (tx *Tx) ListingsWithRetired() ([]Listing, error) { return tx.listings("TRUE" + byProduct) }

// CountProducts counts the products in service.
func (tx *Tx) CountProducts() (int, error) {
	// Neither of these reads the products' rows.
	const query = `SELECT (SELECT count(*) FROM products) - (SELECT count(*) FROM products WHERE retired_at <> 0)`
	n, err := queryValue[int](tx, query)
	if err != nil {
		return 0, fmt.Errorf("count products: %w", err)
	}
	return n, nil
}

// UnassessedWithChannel names every product that has a channel, and whose current version has never been assessed.
func (tx *Tx) UnassessedWithChannel() ([]Listing, error) {
	const isUnassessed = inService + ` AND NOT EXISTS (
		SELECT 1 FROM assessments a WHERE a.product_id = p.id AND a.version = p.version)`
	return tx.listings(`p.channel <> '' AND ` + isUnassessed + byProduct)
}

func (tx *Tx) listings(where string, args ...any) ([]Listing, error) {
	query := `SELECT p.id, p.name, p.channel FROM products p WHERE ` + where
	all, err := queryRows(tx, (*Listing).columns, query, args...)
	if err != nil {
		return nil, fmt.Errorf("list products: %w", err)
	}
	return all, nil
}

// AssessedOrTested returns those of the products that have had an assessment or a test finding, sorted.
func (tx *Tx) AssessedOrTested(productIDs []string) ([]string, error) {
	if len(productIDs) == 0 {
		return nil, nil
	}
	query := `
		SELECT product_id FROM assessments WHERE ` + tx.isOneOf("product_id", "$1") + `
		UNION SELECT v.product_id FROM versions v WHERE ` + tx.isOneOf("v.product_id", "$1") + `
			AND ` + hasTestFindings + ` ORDER BY 1`
	found, err := queryColumn[string](tx, query, tx.asList(productIDs))
	if err != nil {
		return nil, fmt.Errorf("find assessed products: %w", err)
	}
	return found, nil
}
