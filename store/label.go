package store

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
)

// labelsOfProduct selects the labels of the product p, one to a line, for a [labelsColumn].
const labelsOfProduct = `(
	SELECT string_agg(l.name || '=' || l.value, '` + "\n" + `') FROM labels l
	WHERE l.product_id = p.id AND l.until = 0)`

// labelsColumn reads [labelsOfProduct].
type labelsColumn struct{ labels *rules.Labels }

func (c labelsColumn) Scan(src any) error {
	var labels rules.Labels
	text, _ := src.(string)
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "=")
		labels = append(labels, rules.Label{Name: name, Value: value})
	}
	labels.Sort()
	*c.labels = labels
	return nil
}

// PastLabels is [Tx.Labels] for every label that a product has ever had.
func (tx *Tx) PastLabels() ([]rules.Label, error) { return tx.distinctLabels(`TRUE`) }

func (tx *Tx) distinctLabels(where string, args ...any) ([]rules.Label, error) {
	columns := func(l *rules.Label) []any { return list(&l.Name, &l.Value) }
	all, err := queryRows(tx, columns, `SELECT DISTINCT l.name, l.value FROM labels l WHERE `+where, args...)
	if err != nil {
		return nil, fmt.Errorf("list labels: %w", err)
	}
	rules.Labels(all).Sort()
	return all, nil
}

// LabeledAt returns the ids of the products that had all of the labels, in any spelling, at a moment.
// A change that was made at that very moment counts.
func (tx *Tx) LabeledAt(wanted rules.Labels, moment time.Time) (map[string]bool, error) {
	spellings, err := tx.PastLabels()
	if err != nil {
		return nil, err
	}
	spellings = slices.DeleteFunc(spellings, func(l rules.Label) bool { return !slices.ContainsFunc(wanted, l.Is) })

	const query = `
		SELECT product_id FROM labels WHERE name = $1 AND value = $2 AND since <= $3 AND (until = 0 OR until > $3)`
	had := map[string]rules.Labels{}
	err = Together(tx, spellings, func(l rules.Label) error {
		var id string
		return tx.each(query, list(l.Name, l.Value, at(moment)), list(&id), func() { had[id] = append(had[id], l) })
	})
	if err != nil {
		return nil, fmt.Errorf("load past labels: %w", err)
	}

	ids := map[string]bool{}
	for id, labels := range had {
		if labels.HasAll(wanted) {
			ids[id] = true
		}
	}
	return ids, nil
}
