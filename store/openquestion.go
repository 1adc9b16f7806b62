package store

import (
	"fmt"

	"prodsec/rules"
)

// AskedProduct is a product that has an open question.
type AskedProduct struct {
	ProductID string
	// Assignee has the assessment of its current version.
	Assignee      rules.Person
	OpenQuestions []rules.OpenQuestion
}

// AskedProducts lists the products in service that have an open question, ordered by id.
func (tx *Tx) AskedProducts() ([]AskedProduct, error) {
	const query = `
		SELECT p.id, nullif(a.assignee, ''), p.open_questions FROM ` + currentVersions + `
		WHERE p.open_questions <> '' AND ` + inService + byProduct
	columns := func(p *AskedProduct) []any { return list(&p.ProductID, asJSON(&p.Assignee), asJSON(&p.OpenQuestions)) }
	all, err := queryRows(tx, columns, query)
	if err != nil {
		return nil, fmt.Errorf("list open questions: %w", err)
	}
	return all, nil
}

// ConversationsAskedBy returns the ids of the conversations in which who has asked a question.
// It looks only at the products that have an open one.
func (tx *Tx) ConversationsAskedBy(who rules.Person) (map[string]bool, error) {
	const query = `
		SELECT conversation, written_by FROM comments
		WHERE kind = $1 AND product_id IN (SELECT id FROM products WHERE open_questions <> '')`
	var (
		conversation string
		by           rules.Person
	)
	ids := map[string]bool{}
	err := tx.each(query, list(CommentQuestion), list(&conversation, asJSON(&by)), func() {
		if by.Is(who) {
			ids[conversation] = true
		}
	})
	if err != nil {
		return nil, fmt.Errorf("load comments: %w", err)
	}
	return ids, nil
}
