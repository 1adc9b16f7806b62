package store

import (
	"encoding/json"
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
}

// AddProposal stores p.
func (tx *Tx) AddProposal(p Proposal) error {
	return wrap("add proposal", tx.exec(`INSERT INTO proposals (id, asker, tool, arguments, preview, expires_at, used_at)
		VALUES ($1, $2, $3, $4, $5, $6, 0)`, p.ID, asJSON(&p.Asker), p.Tool, asJSON(&p.Arguments), asJSON(&p.Preview), at(p.ExpiresAt)))
}

// Proposal loads a proposal, used or not.
func (tx *Tx) Proposal(id string) (Proposal, error) {
	p := Proposal{ID: id}
	err := tx.one(`SELECT asker, tool, arguments, preview, expires_at FROM proposals WHERE id = $1`, list(id),
		asJSON(&p.Asker), &p.Tool, asJSON(&p.Arguments), asJSON(&p.Preview), millis{&p.ExpiresAt})
	return p, wrap("load proposal", err)
}

// UseProposal marks a proposal as used, and reports false if it already was.
func (tx *Tx) UseProposal(id string) (bool, error) {
	first, err := tx.change(`UPDATE proposals SET used_at = $2 WHERE id = $1 AND used_at = 0`, id, at(tx.Now))
	return first, wrap("use proposal", err)
}
