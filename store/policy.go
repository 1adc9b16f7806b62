package store

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"time"

	"prodsec/rules"
)

// keepPolicy stores a policy's text under its digest, unless one with the same meaning is there.
func (tx *Tx) keepPolicy(p *rules.Policy) error {
	text := p.Frozen()
	added, err := tx.change(`INSERT INTO policies (digest, text) VALUES ($1, $2) ON CONFLICT DO NOTHING`, p.Digest, text)
	if added {
		tx.seal(PolicySeal(p.Digest), fmt.Sprintf("%x", sha256.Sum256(text)))
	}
	return wrap("keep policy", err)
}

// PolicySeals gives the value that each kept policy's seal would have now.
func (tx *Tx) PolicySeals() (map[Seal]string, error) {
	all, digest, text := map[Seal]string{}, "", []byte(nil)
	err := tx.each(`SELECT digest, text FROM policies`, nil, list(&digest, &text), func() { all[PolicySeal(digest)] = fmt.Sprintf("%x", sha256.Sum256(text)) })
	return all, wrap("load policies", err)
}

// A Term is when a policy came into force.
type Term struct {
	Digest string    `json:"policy"`
	Since  time.Time `json:"since"`
}

// Terms returns the last few, newest first.
func (tx *Tx) Terms(most int) (terms []Term, err error) {
	var t Term
	err = tx.each(`SELECT digest, since FROM policy_terms ORDER BY seq DESC LIMIT $1`, list(most), list(&t.Digest, millis{&t.Since}), func() { terms = append(terms, t) })
	return terms, wrap("load policy terms", err)
}

// AdoptPolicy notes that p is in force, unless it was the last to be.
func (tx *Tx) AdoptPolicy(p *rules.Policy) error {
	last, err := tx.Terms(1)
	if err != nil || len(last) > 0 && last[0].Digest == p.Digest {
		return err
	}
	return errors.Join(tx.keepPolicy(p), wrap("adopt policy", tx.exec(`INSERT INTO policy_terms (seq, digest, since)
		VALUES ((SELECT coalesce(max(seq), 0) + 1 FROM policy_terms), $1, $2)`, p.Digest, at(tx.Now))))
}

// KeptPolicy loads a policy that has been in force, or returns [ErrNotFound].
func (tx *Tx) KeptPolicy(digest string) (*rules.Policy, error) {
	var text []byte
	if err := tx.one(`SELECT text FROM policies WHERE digest = $1`, list(digest), &text); err != nil {
		return nil, wrap("load policy", err)
	}
	return rules.Thaw(text)
}
