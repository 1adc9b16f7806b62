package store

import (
	"fmt"

	"prodsec/rules"
	"prodsec/rules/sbom"
)

// AddTriage appends a decision to a product's decisions.
func (tx *Tx) AddTriage(productID string, t rules.Triage) error {
	number, err := tx.nextNumber("triage")
	if err != nil {
		return err
	}
	const insert = `INSERT INTO triages (product_id, number, evidence_id, content) VALUES ($1, $2, $3, $4)`
	if err := tx.exec(insert, productID, number, nullIfEmpty(t.EvidenceID), asJSON(&t)); err != nil {
		return fmt.Errorf("add triage: %w", err)
	}
	return nil
}

// Triages returns a product's decisions. It leaves out those from VEX files that are no longer accepted.
func (tx *Tx) Triages(productID string) (rules.Triages, error) {
	all, err := tx.triagesOf(tx.setOf([]string{productID}))
	if err != nil {
		return nil, fmt.Errorf("load triages: %w", err)
	}
	return all[productID], nil
}

func (tx *Tx) triagesOf(products idSet) (map[string][]rules.Triage, error) {
	query := `
		SELECT t.product_id, t.content
		FROM triages t
		WHERE ` + products.has("t.product_id") + `
			AND (t.evidence_id IS NULL OR (SELECT e.review FROM evidence e WHERE e.id = t.evidence_id) = 'accepted')
		ORDER BY t.product_id, t.number`
	var t rules.Triage
	return queryGroups(tx, query, products, &t, asJSON(&t))
}

// AddVEX records that a stored file holds these statements.
func (tx *Tx) AddVEX(fileID string, statements []sbom.Statement) error {
	const insert = `INSERT INTO vex_files (file_id, statements) VALUES ($1, $2) ON CONFLICT DO NOTHING`
	if err := tx.exec(insert, fileID, asJSON(&statements)); err != nil {
		return fmt.Errorf("add VEX: %w", err)
	}
	return nil
}

// Statements returns a VEX file's statements, or [ErrNotFound] for a file that was not read as VEX.
func (tx *Tx) Statements(fileID string) ([]sbom.Statement, error) {
	var all []sbom.Statement
	if err := tx.one(`SELECT statements FROM vex_files WHERE file_id = $1`, list(fileID), asJSON(&all)); err != nil {
		return nil, fmt.Errorf("load VEX: %w", err)
	}
	return all, nil
}
