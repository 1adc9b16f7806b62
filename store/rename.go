package store

import (
	"fmt"
	"strings"
)

// DetailsChanged is the action of an event whose fields are a [DetailsChange].
const DetailsChanged = "details_changed"

// A DetailsChange says which of a product's details were changed.
type DetailsChange struct {
	// OldName and NewName are set if the product was renamed. The history is the only record of a former name.
	OldName string `json:"old_name,omitempty"`
	NewName string `json:"new_name,omitempty"`
	// Fields has the labels of the other details, and not their values: the history must not hold the test URL.
	Fields []string `json:"fields,omitempty"`
}

// FormerNames returns each name that a product was renamed from, by product and newest first.
func (tx *Tx) FormerNames() ([]Listing, error) {
	// Most changes are not renames. The pattern saves decoding them.
	const query = `
		SELECT product_id, fields FROM history
		WHERE action = $1 AND fields LIKE '%"old_name":%'
		ORDER BY product_id, revision DESC`
	var (
		names     []Listing
		productID string
		change    DetailsChange
	)
	err := tx.each(query, list(DetailsChanged), list(&productID, asJSON(&change)), func() {
		names = append(names, Listing{ID: productID, Name: change.OldName})
	})
	if err != nil {
		return nil, fmt.Errorf("load former names: %w", err)
	}
	return names, nil
}

// renamePrefix starts the summary of a rename that was stored before schema 14.
const renamePrefix = "changed the name from "

// An earlierRename is an event that has only a sentence.
type earlierRename struct {
	// product has its present name.
	product  Listing
	revision int
	summary  string
}

// parseEarlierRenames gives each [earlierRename] its data. It follows a product's renames back from its present name.
func (tx *Tx) parseEarlierRenames() error {
	const (
		query = `
			SELECT p.id, p.name, h.revision, h.summary
			FROM history h JOIN products p ON p.id = h.product_id
			WHERE h.kind = $1 AND h.summary LIKE $2
			ORDER BY p.id, h.revision DESC`
		update = `UPDATE history SET action = $3, fields = $4 WHERE product_id = $1 AND revision = $2`
	)
	columns := func(r *earlierRename) []any { return list(&r.product.ID, &r.product.Name, &r.revision, &r.summary) }
	renames, err := queryRows(tx, columns, query, EventDetails, renamePrefix+"%")
	if err != nil {
		return err
	}

	var product Listing // it has the name that the rename gave it
	for _, r := range renames {
		if product.ID != r.product.ID {
			product = r.product
		}
		change, ok := parseRename(r.summary, product.Name)
		if !ok {
			continue // a redaction has erased part of the sentence
		}
		if err := tx.exec(update, product.ID, r.revision, DetailsChanged, asJSON(&change)); err != nil {
			return err
		}
		product.Name = change.OldName
	}
	return nil
}

// parseRename reads a sentence such as "changed the name from Atlas to Globe, the type, the channel".
// A name can contain " to " or ", the ", so newName is needed to tell where the old name ends.
func parseRename(summary, newName string) (DetailsChange, bool) {
	const separator = ", the "
	text := strings.TrimPrefix(summary, renamePrefix) + separator
	middle := " to " + newName + separator
	end := strings.LastIndex(text, middle)
	if end < 0 {
		return DetailsChange{}, false
	}

	change := DetailsChange{OldName: text[:end], NewName: newName}
	if labels := text[end+len(middle):]; labels != "" {
		change.Fields = strings.Split(strings.TrimSuffix(labels, separator), separator)
	}
	return change, true
}
