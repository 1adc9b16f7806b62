package store

import (
	"fmt"

	"prodsec/rules"
)

// isOwned holds for the products of the person whose address and Slack id are $1 and $2.
const isOwned = `p.id IN (SELECT w.product_id FROM owners w WHERE w.until = 0 AND ` + ownerIs + `)`

// ownedFrom holds if the ownership w had not ended before a time.
func ownedFrom(time string) string { return `(w.until = 0 OR w.until >= ` + time + `)` }

// OwnedIDs lists the ids of [Tx.OwnedBy], in its order.
func (tx *Tx) OwnedIDs(who rules.Person) ([]string, error) { return tx.ownedIDs(who, inService) }

// OwnedIDsWithRetired is [Tx.OwnedIDs], with the retired products too.
func (tx *Tx) OwnedIDsWithRetired(who rules.Person) ([]string, error) {
	return tx.ownedIDs(who, "TRUE")
}

func (tx *Tx) ownedIDs(who rules.Person, condition string) ([]string, error) {
	return tx.productIDs(condition+` AND `+isOwned+byProduct, who.Email, who.SlackID)
}

// AssessmentsOwnedDuring lists the ids of the assessments for which [Tx.OwnedSince] is true of who and their opening.
// It may list one twice.
func (tx *Tx) AssessmentsOwnedDuring(who rules.Person) ([]string, error) {
	query := `
		SELECT a.id FROM owners w JOIN assessments a ON a.product_id = w.product_id
		WHERE ` + ownerIs + ` AND ` + ownedFrom("a.opened_at")
	ids, err := queryColumn[string](tx, query, who.Email, who.SlackID)
	if err != nil {
		return nil, fmt.Errorf("load past owners: %w", err)
	}
	return ids, nil
}
