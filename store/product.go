package store

import (
	"errors"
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

// NewProductID returns an id that is not reserved, and that no product has as its id or name.
func (tx *Tx) NewProductID(reserved func(id string) bool) (string, error) {
	for {
		id, _, err := tx.nextID("PROD")
		if err != nil {
			return "", err
		}
		_, err = tx.ProductID(id)
		unused := errors.Is(err, ErrNotFound)
		if err != nil && !unused {
			return "", err
		}
		if unused && !reserved(id) {
			return id, nil
		}
	}
}

// SaveProduct inserts or updates a product and one of its versions. storedOwners are the owners that it had before.
// A new version begins with the test findings of the one that was current, and the unfixed ones of its own line.
func (tx *Tx) SaveProduct(p rules.Product, v rules.Version, storedOwners []rules.Person) error {
	if err := tx.inheritTestFindings(p.ID, v); err != nil {
		return fmt.Errorf("save product %s: %w", p.ID, err)
	}

	const upsert = `
		INSERT INTO products (
			id, id_key, name, name_key, version, type, environment,
			channel, repository_url, test_url, created_at, keeps_versions)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
		ON CONFLICT (id) DO UPDATE SET
			name = $3, name_key = $4, version = $5, type = $6, environment = $7,
			channel = $8, repository_url = $9, test_url = $10, keeps_versions = $12`
	err := tx.exec(upsert,
		p.ID, rules.Fold(p.ID), p.Name, nameKey(p.Name), p.Version, p.Type, p.Environment,
		p.Channel, p.RepositoryURL, p.TestURL, at(p.CreatedAt), p.KeepsVersions)
	if err != nil {
		return fmt.Errorf("save product %s: %w", p.ID, err)
	}
	if err := tx.saveVersion(p.ID, v); err != nil {
		return fmt.Errorf("save product %s: %w", p.ID, err)
	}
	if err := tx.saveOwners(p, storedOwners); err != nil {
		return fmt.Errorf("save product %s: %w", p.ID, err)
	}
	return nil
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

func (tx *Tx) saveVersion(productID string, v rules.Version) error {
	const upsert = `
		INSERT INTO versions (product_id, name, answers, created_at) VALUES ($1, $2, $3, $4)
		ON CONFLICT (product_id, name) DO UPDATE SET answers = $3`
	return tx.exec(upsert, productID, v.Name, asJSON(&v.Answers), at(v.CreatedAt))
}

// saveOwners replaces the stored owners if they differ from p's. A past owner's row is kept, with an end time.
func (tx *Tx) saveOwners(p rules.Product, stored []rules.Person) error {
	if slices.Equal(stored, p.Owners) {
		return nil
	}
	if len(stored) > 0 {
		const end = `UPDATE owners SET until = $2 WHERE product_id = $1 AND until = 0`
		if err := tx.exec(end, p.ID, at(tx.Now)); err != nil {
			return err
		}
	}

	const insert = `
		INSERT INTO owners (product_id, position, name, email, slack_id, since, until)
		VALUES ($1, (SELECT count(*) FROM owners WHERE product_id = $1), $2, $3, $4, $5, 0)`
	for _, o := range p.Owners {
		if err := tx.exec(insert, p.ID, o.Name, o.Email, o.SlackID, at(tx.Now)); err != nil {
			return err
		}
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
	const query = `
		SELECT EXISTS (
			SELECT 1 FROM owners w
			WHERE ` + ownerIs + ` AND w.product_id = $3 AND (w.until = 0 OR w.until >= $4))`
	owned, err := queryValue[bool](tx, query, who.Email, who.SlackID, productID, at(since))
	if err != nil {
		return false, fmt.Errorf("load past owners: %w", err)
	}
	return owned, nil
}
