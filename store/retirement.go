package store

// A retired product keeps all its rows. Whatever lists or counts products leaves it out, and
// whatever loads one by its id or name still finds it.

import "fmt"

const (
	// inService holds if the product p is not retired.
	inService = `p.retired_at = 0`
	// retiredIDs is for a query that does not join the products.
	retiredIDs = `(SELECT id FROM products WHERE retired_at <> 0)`
	// ofProductInService holds if the product of the assessment a is not retired.
	ofProductInService = `a.product_id NOT IN ` + retiredIDs
)

// RetireProduct takes a product out of service now, and drops its unsent notices.
// successorID is the product that it is merged into, or is empty.
func (tx *Tx) RetireProduct(id, successorID string) error {
	const (
		mark  = `UPDATE products SET retired_at = $2, merged_into = $3 WHERE id = $1`
		begin = `
			INSERT INTO retirements (product_id, number, retired_at, restored_at)
			VALUES ($1, (SELECT count(*) FROM retirements WHERE product_id = $1), $2, 0)`
		silence = `DELETE FROM notices WHERE product_id = $1 AND batch IN ('', $2)`
		passOn  = `UPDATE products SET merged_into = $2 WHERE retired_at <> 0 AND merged_into = $1 AND $2 <> ''`
	)
	tx.noteNames(id)
	if err := tx.exec(mark, id, at(tx.Now), successorID); err != nil {
		return fmt.Errorf("retire %s: %w", id, err)
	}
	if err := tx.exec(begin, id, at(tx.Now)); err != nil {
		return fmt.Errorf("retire %s: %w", id, err)
	}
	if err := tx.exec(silence, id, heldBatch); err != nil {
		return fmt.Errorf("retire %s: %w", id, err)
	}
	if err := tx.exec(passOn, id, successorID); err != nil {
		return fmt.Errorf("retire %s: %w", id, err)
	}
	return nil
}

// RestoreProduct puts a retired product back in service now.
func (tx *Tx) RestoreProduct(id string) error {
	tx.noteNames(id)
	if err := tx.exec(`UPDATE products SET retired_at = 0, merged_into = '' WHERE id = $1`, id); err != nil {
		return fmt.Errorf("restore %s: %w", id, err)
	}
	const end = `UPDATE retirements SET restored_at = $2 WHERE product_id = $1 AND restored_at = 0`
	if err := tx.exec(end, id, at(tx.Now)); err != nil {
		return fmt.Errorf("restore %s: %w", id, err)
	}
	return nil
}

// RetiredIDs returns the ids of the products that are retired now.
func (tx *Tx) RetiredIDs() (map[string]bool, error) {
	var id string
	ids := map[string]bool{}
	const query = `SELECT id FROM products WHERE retired_at <> 0`
	if err := tx.each(query, nil, list(&id), func() { ids[id] = true }); err != nil {
		return nil, fmt.Errorf("list retired products: %w", err)
	}
	return ids, nil
}

// MergedInto names the products that have been merged into this one, ordered by id.
func (tx *Tx) MergedInto(id string) ([]Listing, error) {
	return tx.listings(`p.retired_at <> 0 AND p.merged_into = $1`+byProduct, id)
}
