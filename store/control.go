package store

import (
	"errors"
	"fmt"

	"prodsec/rules"
	"prodsec/rules/search"
)

// A StoredControl is a control with its number in the search index.
type StoredControl struct {
	rules.Control
	Number int
}

func (c *StoredControl) columns() []any {
	return list(&c.Number, &c.ID, &c.Framework, &c.Title, &c.Description, &c.Status, &c.Owner, asJSON(&c.Mappings))
}

// Controls returns every control, in the order in which they were added.
func (tx *Tx) Controls() ([]StoredControl, error) {
	const query = `
		SELECT number, id, framework, title, description, status, owner, mappings
		FROM controls
		ORDER BY number`
	all, err := queryRows(tx, (*StoredControl).columns, query)
	if err != nil {
		return nil, fmt.Errorf("load controls: %w", err)
	}
	return all, nil
}

// SaveControl inserts a control, or replaces the one whose id has the same [rules.ControlKey].
func (tx *Tx) SaveControl(c rules.Control) error {
	key := rules.ControlKey(c.ID)
	number, err := tx.controlNumber(key)
	if err != nil {
		return fmt.Errorf("save control %s: %w", c.ID, err)
	}
	if c.Mappings == nil {
		c.Mappings = []string{}
	}

	const upsert = `
		INSERT INTO controls (number, id, id_key, framework, title, description, status, owner, mappings)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9)
		ON CONFLICT (number) DO UPDATE
		SET framework = $4, title = $5, description = $6, status = $7, owner = $8, mappings = $9`
	args := list(number, c.ID, key, c.Framework, c.Title, c.Description, c.Status, c.Owner, asJSON(&c.Mappings))
	if err := tx.exec(upsert, args...); err != nil {
		return fmt.Errorf("save control %s: %w", c.ID, err)
	}
	if err := tx.indexControl(number); err != nil {
		return fmt.Errorf("save control %s: %w", c.ID, err)
	}
	return nil
}

// controlNumber returns the number of the control with this key, or a new number if there is none.
func (tx *Tx) controlNumber(key string) (int, error) {
	number, err := queryValue[int](tx, `SELECT number FROM controls WHERE id_key = $1`, key)
	if errors.Is(err, ErrNotFound) {
		return tx.nextItem()
	}
	return number, err
}

func (tx *Tx) indexControl(number int) error {
	const query = `SELECT title, description || ' ' || owner || ' ' || id FROM controls WHERE number = $1`
	var title, body string
	if err := tx.one(query, list(number), &title, &body); err != nil {
		return err
	}
	return tx.index(number, controlShelf, search.Weights(title, body))
}

// SearchControls ranks the controls for the terms. controls is how many there are in all.
func (tx *Tx) SearchControls(terms []string, controls int) ([]search.Hit, error) {
	return tx.rank(terms, []Shelf{controlShelf}, controls)
}
