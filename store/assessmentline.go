package store

import (
	"fmt"

	"prodsec/rules"
)

// An assessmentLine is enough of an assessment to tell how it stands to the product's others.
type assessmentLine struct {
	id, version string
	status      rules.Status
	isLive      bool
}

// assessmentLines lists a product's assessments, newest first. The caller must not change the list.
func (tx *Tx) assessmentLines(productID string) ([]assessmentLine, error) {
	if lines, isKnown := tx.known.assessments.get(productID); isKnown {
		return lines, nil
	}
	lines, err := tx.assessmentLinesOf(tx.setOf([]string{productID}))
	if err != nil {
		return nil, fmt.Errorf("list assessments: %w", err)
	}
	if tx.isRead {
		tx.known.assessments.keep(productID, lines[productID])
	}
	return lines[productID], nil
}

func (tx *Tx) assessmentLinesOf(products idSet) (map[string][]assessmentLine, error) {
	query := `
		SELECT a.product_id, a.id, a.version, a.status, ` + isLive + ` FROM assessments a
		WHERE ` + products.has("a.product_id") + ` ORDER BY a.number DESC`
	var a assessmentLine
	return queryGroups(tx, query, products, &a, &a.id, &a.version, &a.status, &a.isLive)
}
