package store

import (
	"encoding/json"
	"time"
)

// Receipt returns the result that was kept under id, or [ErrNotFound].
func (tx *Tx) Receipt(id string) (json.RawMessage, error) {
	var result json.RawMessage
	err := tx.one(`SELECT result FROM receipts WHERE id = $1`, list(id), asJSON(&result))
	return result, wrap("load receipt", err)
}

// KeepReceipt keeps the result of a write under id.
func (tx *Tx) KeepReceipt(id string, result any) error {
	return wrap("keep receipt", tx.exec(`INSERT INTO receipts (id, at, result) VALUES ($1, $2, $3)`, id, at(tx.Now), asJSON(&result)))
}

// IsFirstWithin notes that something has happened, unless it has already within the given time, and reports which.
func (tx *Tx) IsFirstWithin(key string, within time.Duration) (bool, error) {
	first, err := tx.change(`INSERT INTO receipts (id, at, result) VALUES ($1, $2, 'null') ON CONFLICT (id) DO UPDATE SET at = $2 WHERE receipts.at <= $3`,
		"moment:"+key, at(tx.Now), at(tx.Now.Add(-within)))
	return first, wrap("note a repeat", err)
}
