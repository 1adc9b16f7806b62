package store

import (
	"errors"

	"prodsec/rules"
	"prodsec/rules/search"
)

// A StoredControl has the number by which a search names it.
type StoredControl struct {
	rules.Control
	Number int
}

// Controls returns the whole inventory, in the order in which it was added.
func (tx *Tx) Controls() (all []StoredControl, err error) {
	var c StoredControl
	err = tx.each(`SELECT number, id, framework, title, description, status, owner, mappings FROM controls ORDER BY number`, nil,
		list(&c.Number, &c.ID, &c.Framework, &c.Title, &c.Description, &c.Status, &c.Owner, asJSON(&c.Mappings)), func() { all = append(all, c) })
	return all, wrap("load controls", err)
}

// SaveControl inserts a control, or replaces the one whose id has the same [rules.ControlKey].
func (tx *Tx) SaveControl(c rules.Control) error {
	var number int
	err := tx.one(`SELECT number FROM controls WHERE id_key = $1`, list(rules.ControlKey(c.ID)), &number)
	if errors.Is(err, ErrNotFound) {
		number, err = tx.nextItem()
	}
	if c.Mappings == nil {
		c.Mappings = []string{}
	}
	if err == nil {
		err = tx.exec(`INSERT INTO controls (number, id, id_key, framework, title, description, status, owner, mappings) VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
			ON CONFLICT (number) DO UPDATE SET framework = $4, title = $5, description = $6, status = $7, owner = $8, mappings = $9`,
			number, c.ID, rules.ControlKey(c.ID), c.Framework, c.Title, c.Description, c.Status, c.Owner, asJSON(&c.Mappings))
	}
	if err == nil {
		err = tx.indexControl(number)
	}
	return wrap("save control "+c.ID, err)
}

func (tx *Tx) indexControl(number int) error {
	var title, body string
	if err := tx.one(`SELECT title, description || ' ' || owner || ' ' || id FROM controls WHERE number = $1`, list(number), &title, &body); err != nil {
		return err
	}
	return tx.index(number, controlShelf, search.Weights(title, body))
}

// SearchControls ranks the controls, of which there are so many, for the terms.
func (tx *Tx) SearchControls(terms []string, controls int) ([]search.Hit, error) {
	return tx.rank(terms, []Shelf{controlShelf}, controls)
}
