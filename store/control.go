package store

import (
	"errors"
	"fmt"
	"slices"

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

// ControlNames is [Tx.Controls] with only the id, the framework and the owner of each.
func (tx *Tx) ControlNames() ([]rules.Control, error) {
	columns := func(c *rules.Control) []any { return list(&c.ID, &c.Framework, &c.Owner) }
	all, err := queryRows(tx, columns, `SELECT id, framework, owner FROM controls ORDER BY number`)
	if err != nil {
		return nil, fmt.Errorf("load controls: %w", err)
	}
	return all, nil
}

// SaveControls inserts each control, or replaces the one whose id has the same [rules.ControlKey].
// No two of them may be new and have the same key.
func (tx *Tx) SaveControls(controls ...rules.Control) error {
	var numbers []int
	err := Together(tx, controls, func(c rules.Control) error {
		number, err := tx.saveControl(c)
		if err != nil {
			return fmt.Errorf("save control %s: %w", c.ID, err)
		}
		numbers = append(numbers, number)
		return nil
	})
	if err != nil {
		return err
	}
	slices.Sort(numbers)
	if err := tx.indexControls(slices.Compact(numbers)...); err != nil {
		return fmt.Errorf("index controls: %w", err)
	}
	return nil
}

// saveControl returns the control's number.
func (tx *Tx) saveControl(c rules.Control) (int, error) {
	key := rules.ControlKey(c.ID)
	number, err := tx.controlNumber(key)
	if err != nil {
		return 0, err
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
		return 0, err
	}
	return number, nil
}

// controlNumber returns the number of the control with this key, or a new number if there is none.
func (tx *Tx) controlNumber(key string) (int, error) {
	number, err := queryValue[int](tx, `SELECT number FROM controls WHERE id_key = $1`, key)
	if errors.Is(err, ErrNotFound) {
		return tx.nextItem()
	}
	return number, err
}

// controlsPerIndexing limits the memory that their terms take.
const controlsPerIndexing = 2000

func (tx *Tx) indexControls(numbers ...int) error {
	const query = `SELECT title, description || ' ' || owner || ' ' || id FROM controls WHERE number = $1`
	for chunk := range slices.Chunk(numbers, controlsPerIndexing) {
		weights := map[int]map[string]float64{}
		err := Together(tx, chunk, func(number int) error {
			var title, body string
			if err := tx.one(query, list(number), &title, &body); err != nil {
				return err
			}
			weights[number] = search.Weights(title, body)
			return nil
		})
		if err != nil {
			return err
		}
		if err := tx.indexAll(controlShelf, weights); err != nil {
			return err
		}
	}
	return nil
}

// SearchControls ranks the controls for the terms. controls is how many there are in all.
func (tx *Tx) SearchControls(terms []string, controls int) ([]search.Hit, error) {
	return tx.rank(terms, []Shelf{controlShelf}, controls)
}
