package store

import (
	"fmt"
	"slices"
	"time"

	"prodsec/rules"
)

// ProductID returns the id of the product that has this id or name.
func (tx *Tx) ProductID(idOrName string) (string, error) {
	id, err := queryValue[string](tx, `SELECT id FROM products WHERE id_key = $1 OR name_key = $1`, nameKey(idOrName))
	if err != nil {
		return "", fmt.Errorf("find product: %w", err)
	}
	return id, nil
}

// ProductsByID loads the current version of each of the products that exists, in no order.
func (tx *Tx) ProductsByID(ids []string) ([]rules.Facts, error) {
	all := make([]rules.Facts, 0, len(ids))
	err := Together(tx, slices.Collect(slices.Chunk(ids, factsPerBatch)), func(batch []string) error {
		set := tx.setOf(batch)
		found, err := tx.load(selection{from: currentVersions, where: set.has("p.id"), args: set.args})
		all = append(all, found...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// NameVersion moves the assessments and test findings of the product's unnamed version to v.
func (tx *Tx) NameVersion(productID string, v rules.Version) error {
	if err := tx.saveVersion(productID, v); err != nil {
		return fmt.Errorf("name version: %w", err)
	}
	const move = `UPDATE assessments SET version = $2 WHERE product_id = $1 AND version = ''`
	if err := tx.exec(move, productID, v.Name); err != nil {
		return fmt.Errorf("name version: %w", err)
	}
	const moveScopes = `UPDATE scan_scopes SET version = $2 WHERE product_id = $1 AND version = ''`
	if err := tx.exec(moveScopes, productID, v.Name); err != nil {
		return fmt.Errorf("name version: %w", err)
	}
	if err := tx.nameTestFindings(productID, v.Name); err != nil {
		return fmt.Errorf("name version: %w", err)
	}
	if err := tx.exec(`DELETE FROM versions WHERE product_id = $1 AND name = ''`, productID); err != nil {
		return fmt.Errorf("name version: %w", err)
	}
	return nil
}

// Version loads a version that the product has or once had.
func (tx *Tx) Version(productID, name string) (rules.Version, error) {
	const query = `SELECT answers, created_at FROM versions WHERE product_id = $1 AND name = $2`
	v := rules.Version{Name: name}
	if err := tx.one(query, list(productID, name), asJSON(&v.Answers), millis{&v.CreatedAt}); err != nil {
		return rules.Version{}, fmt.Errorf("load version: %w", err)
	}
	return v, nil
}

// ProductAtVersion loads a version that the product has or once had, with its newest assessment, if any.
func (tx *Tx) ProductAtVersion(productID, name string) (rules.Facts, error) {
	return tx.loadOne(selection{from: allVersions, where: `p.id = $1 AND v.name = $2`, args: list(productID, name)})
}

// VersionNames lists the product's versions, oldest first.
// Of those that were made at the same moment, the current one is the last.
func (tx *Tx) VersionNames(productID string) ([]string, error) {
	const query = `
		SELECT v.name FROM ` + allVersions + `
		WHERE p.id = $1
		ORDER BY v.created_at, v.name = p.version, coalesce(a.number, 0), v.name`
	names, err := queryColumn[string](tx, query, productID)
	if err != nil {
		return nil, fmt.Errorf("list versions: %w", err)
	}
	return names, nil
}

// ownerIs matches the owner w with an address in $1 or a Slack id in $2.
const ownerIs = `(w.email = $1 AND w.email <> '' OR w.slack_id = $2 AND w.slack_id <> '')`

// OwnedSince reports whether who has owned the product at any time from since on.
func (tx *Tx) OwnedSince(productID string, who rules.Person, since time.Time) (bool, error) {
	if who.Email == "" && who.SlackID == "" { // the local operator, say
		return false, nil
	}
	query := `
		SELECT EXISTS (
			SELECT 1 FROM owners w
			WHERE ` + ownerIs + ` AND w.product_id = $3 AND ` + ownedFrom("$4") + `)`
	owned, err := queryValue[bool](tx, query, who.Email, who.SlackID, productID, at(since))
	if err != nil {
		return false, fmt.Errorf("load past owners: %w", err)
	}
	return owned, nil
}
