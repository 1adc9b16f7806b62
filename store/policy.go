package store

import (
	"fmt"
	"time"

	"prodsec/rules"
)

// savePolicy stores a policy's text under its digest, unless a policy with the same digest is stored already.
func (tx *Tx) savePolicy(p *rules.Policy) error {
	const insert = `INSERT INTO policies (digest, text) VALUES ($1, $2) ON CONFLICT DO NOTHING`
	text := p.Frozen()
	added, err := tx.change(insert, p.Digest, text)
	if err != nil {
		return fmt.Errorf("keep policy: %w", err)
	}
	if added {
		tx.seal(policySeal(p.Digest), sha256Hex(text))
	}
	return nil
}

// PolicySeals returns the value that each stored policy's seal would have now.
func (tx *Tx) PolicySeals() (map[Seal]string, error) {
	var (
		digest string
		text   []byte
	)
	all := map[Seal]string{}
	err := tx.each(`SELECT digest, text FROM policies`, nil, list(&digest, &text), func() {
		all[policySeal(digest)] = sha256Hex(text)
	})
	if err != nil {
		return nil, fmt.Errorf("load policies: %w", err)
	}
	return all, nil
}

// An Adoption says when a policy came into force.
type Adoption struct {
	Digest string    `json:"policy"`
	Since  time.Time `json:"since"`
}

func (t *Adoption) columns() []any { return list(&t.Digest, millis{&t.Since}) }

// Adoptions returns up to limit adoptions, newest first.
func (tx *Tx) Adoptions(limit int) ([]Adoption, error) {
	const query = `SELECT digest, since FROM policy_terms ORDER BY seq DESC LIMIT $1`
	adoptions, err := queryRows(tx, (*Adoption).columns, query, limit)
	if err != nil {
		return nil, fmt.Errorf("load policy terms: %w", err)
	}
	return adoptions, nil
}

// AdoptPolicy records that p is in force, unless it is so already.
func (tx *Tx) AdoptPolicy(p *rules.Policy) error {
	last, err := tx.Adoptions(1)
	if err != nil {
		return err
	}
	if len(last) > 0 && last[0].Digest == p.Digest {
		return nil
	}

	if err := tx.savePolicy(p); err != nil {
		return err
	}
	const insert = `
		INSERT INTO policy_terms (seq, digest, since)
		VALUES ((SELECT coalesce(max(seq), 0) + 1 FROM policy_terms), $1, $2)`
	if err := tx.exec(insert, p.Digest, at(tx.Now)); err != nil {
		return fmt.Errorf("adopt policy: %w", err)
	}
	return nil
}

// KeptPolicy loads a policy that has been in force, or returns [ErrNotFound].
func (tx *Tx) KeptPolicy(digest string) (*rules.Policy, error) {
	text, err := queryValue[[]byte](tx, `SELECT text FROM policies WHERE digest = $1`, digest)
	if err != nil {
		return nil, fmt.Errorf("load policy: %w", err)
	}
	return rules.LoadFrozen(text)
}
