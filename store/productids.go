package store

// This file finds products by their ids alone, for work that must choose among very many and load only a few.

import (
	"fmt"

	"prodsec/rules"
)

// FirstProductIDs returns the ids of the first so many products in service, in order.
func (tx *Tx) FirstProductIDs(limit int) ([]string, error) {
	return tx.productIDs(inService+byProduct+` LIMIT $1`, limit)
}

// LiveProductIDs returns the ids of the products in service that have a live version, in order.
func (tx *Tx) LiveProductIDs() ([]string, error) {
	const hasLive = `p.id IN (SELECT a.product_id FROM assessments a WHERE ` + isLive + `)`
	return tx.productIDs(inService + ` AND ` + hasLive + byProduct)
}

// EndedProductIDs returns the ids of the products in service whose current version has an assessment that has ended.
func (tx *Tx) EndedProductIDs() ([]string, error) {
	const hasEnded = `(p.id, p.version) IN (SELECT product_id, version FROM assessments WHERE ended_at <> 0)`
	return tx.productIDs(inService + ` AND ` + hasEnded)
}

func (tx *Tx) productIDs(where string, args ...any) ([]string, error) {
	ids, err := queryColumn[string](tx, `SELECT p.id FROM products p WHERE `+where, args...)
	if err != nil {
		return nil, fmt.Errorf("find products: %w", err)
	}
	return ids, nil
}

// ProductsInOrder loads the current version of each of the products, ordered by id.
func (tx *Tx) ProductsInOrder(ids []string) ([]rules.Facts, error) {
	where := tx.isOneOf(`p.id`, `$1`)
	return tx.load(selection{from: currentVersions, where: where, order: byProduct, args: list(tx.asList(ids))})
}

// LiveVersionsOf is [Tx.LiveVersions] for several products.
func (tx *Tx) LiveVersionsOf(productIDs []string) ([]rules.Facts, error) {
	return tx.assessmentsWhere(tx.isOneOf(`a.product_id`, `$1`)+` AND `+isLive, tx.asList(productIDs))
}
