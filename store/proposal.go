package store

import (
	"encoding/json"
	"fmt"
	"time"

	"prodsec/rules"
)

// A Proposal is a call that waits for its asker to confirm it.
type Proposal struct {
	ID        string          `json:"id"`
	Asker     rules.Person    `json:"-"`
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments"`
	// Preview says what the call would change. Its first line names what it would change it in.
	Preview   []string  `json:"preview"`
	ExpiresAt time.Time `json:"expires_at"`
	// Steps are the changes, worded for the confirmation card. They are not stored.
	Steps []string `json:"-"`
}

// AddProposal stores p.
func (tx *Tx) AddProposal(p Proposal) error {
	const insert = `
		INSERT INTO proposals (id, asker, tool, arguments, preview, expires_at, used_at)
		VALUES ($1, $2, $3, $4, $5, $6, 0)`
	err := tx.exec(insert, p.ID, asJSON(&p.Asker), p.Tool, asJSON(&p.Arguments), asJSON(&p.Preview), at(p.ExpiresAt))
	if err != nil {
		return fmt.Errorf("add proposal: %w", err)
	}
	return nil
}

// Proposal loads a proposal, used or not.
func (tx *Tx) Proposal(id string) (Proposal, error) {
	const query = `SELECT asker, tool, arguments, preview, expires_at FROM proposals WHERE id = $1`
	p := Proposal{ID: id}
	columns := list(asJSON(&p.Asker), &p.Tool, asJSON(&p.Arguments), asJSON(&p.Preview), millis{&p.ExpiresAt})
	if err := tx.one(query, list(id), columns...); err != nil {
		return Proposal{}, fmt.Errorf("load proposal: %w", err)
	}
	return p, nil
}

// UseProposal marks a proposal as used, and reports false if it already was.
func (tx *Tx) UseProposal(id string) (bool, error) {
	first, err := tx.change(`UPDATE proposals SET used_at = $2 WHERE id = $1 AND used_at = 0`, id, at(tx.Now))
	if err != nil {
		return false, fmt.Errorf("use proposal: %w", err)
	}
	return first, nil
}
