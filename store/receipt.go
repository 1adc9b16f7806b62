package store

import (
	"encoding/json"
	"fmt"
	"time"
)

// Receipt returns the result that was kept under id, or [ErrNotFound].
func (tx *Tx) Receipt(id string) (json.RawMessage, error) {
	var result json.RawMessage
	if err := tx.one(`SELECT result FROM receipts WHERE id = $1`, list(id), asJSON(&result)); err != nil {
		return nil, fmt.Errorf("load receipt: %w", err)
	}
	return result, nil
}

// KeepReceipt keeps the result of a write under id.
func (tx *Tx) KeepReceipt(id string, result any) error {
	const insert = `INSERT INTO receipts (id, at, result) VALUES ($1, $2, $3)`
	if err := tx.exec(insert, id, at(tx.Now), asJSON(&result)); err != nil {
		return fmt.Errorf("keep receipt: %w", err)
	}
	return nil
}

// IsFirstWithin reports whether key has not been recorded within the given time. If so, it records key now.
func (tx *Tx) IsFirstWithin(key string, within time.Duration) (bool, error) {
	const upsert = `
		INSERT INTO receipts (id, at, result) VALUES ($1, $2, 'null')
		ON CONFLICT (id) DO UPDATE SET at = $2 WHERE receipts.at <= $3`
	first, err := tx.change(upsert, "moment:"+key, at(tx.Now), at(tx.Now.Add(-within)))
	if err != nil {
		return false, fmt.Errorf("note a repeat: %w", err)
	}
	return first, nil
}
