package store

import (
	"errors"
	"fmt"
)

const productSeries = "PROD"

// ProductIDs hands out ids for new products, without a query for each. [Tx.UseProductIDs] then uses them up.
type ProductIDs struct{ stored, last int }

// ProductIDs begins after the last id that has been used up.
func (tx *Tx) ProductIDs() (*ProductIDs, error) {
	last, err := queryValue[int](tx, `SELECT coalesce(max(value), 0) FROM counters WHERE name = $1`, productSeries)
	if err != nil {
		return nil, fmt.Errorf("number the next product: %w", err)
	}
	return &ProductIDs{stored: last, last: last}, nil
}

// Next returns the next id. The caller must check that no product has it as its id or name.
func (ids *ProductIDs) Next() string {
	ids.last++
	return formatID(productSeries, ids.last)
}

// UseProductIDs keeps the ids that have been handed out from being handed out again.
func (tx *Tx) UseProductIDs(ids *ProductIDs) error {
	if ids.last == ids.stored {
		return nil
	}
	const upsert = `INSERT INTO counters (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = $2`
	if err := tx.exec(upsert, productSeries, ids.last); err != nil {
		return fmt.Errorf("number the next product: %w", err)
	}
	return nil
}

// NewProductID returns an id that is not reserved, and that no product has as its id or name.
func (tx *Tx) NewProductID(reserved func(id string) bool) (string, error) {
	ids, err := tx.ProductIDs()
	if err != nil {
		return "", err
	}
	for {
		id := ids.Next()
		_, err := tx.ProductID(id)
		unused := errors.Is(err, ErrNotFound)
		if err != nil && !unused {
			return "", err
		}
		if unused && !reserved(id) {
			return id, tx.UseProductIDs(ids)
		}
	}
}
