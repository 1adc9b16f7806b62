package store

// A version that is no longer in use keeps only the findings' rows in which it differs from the next version.
// For the others it borrows that version's. So every finding keeps a row, and every version can still be read.

import (
	"context"
	"fmt"
)

// Each of these must be followed by a condition.
const (
	// ownRows selects the rows that versions have.
	ownRows = `SELECT version, ` + testFindingContent + ` FROM test_findings WHERE `
	// borrowedRows selects the rows of later versions that stand for those pruned from the versions v.
	borrowedRows = `
		SELECT v.name, f.number, f.product_id, service, tool, scope, rule, path, line, match_keys, title, details,
			severity, state, found_at, changed_at, until, suppression, justification
		FROM versions v CROSS JOIN test_findings f
		WHERE v.findings_pruned_to > 0
			AND f.product_id = v.product_id AND f.number <= v.findings_pruned_to AND f.version <> v.name
			AND f.version = (
				SELECT o.version
				FROM test_findings o JOIN versions w ON w.product_id = o.product_id AND w.name = o.version
				WHERE o.number = f.number AND (w.created_at, w.name) >= (v.created_at, v.name)
				ORDER BY w.created_at, w.name LIMIT 1)
			AND `
)

// findingsOfVersion stands in for the table, with all the findings of version $2 of product $1.
const findingsOfVersion = `(` + ownRows + `product_id = $1 AND version = $2
	UNION ALL ` + borrowedRows + `v.product_id = $1 AND v.name = $2)`

// findingsOfVersions is [findingsOfVersion] for a list of products, $1, and a list of versions' names, $2.
func (tx *Tx) findingsOfVersions() string {
	// The || keeps SQLite from looking up every name for every product.
	own := ownRows + tx.isOneOf("product_id", "$1") + ` AND ` + tx.isOneOf("version || ''", "$2")
	borrowed := borrowedRows + tx.isOneOf("v.product_id", "$1") + ` AND ` + tx.isOneOf("v.name || ''", "$2")
	return `(` + own + ` UNION ALL ` + borrowed + `)`
}

// pruneTestFindings prunes one version to a transaction.
func (db *DB) pruneTestFindings(ctx context.Context) error {
	const query = `
		SELECT DISTINCT v.product_id FROM ` + allVersions + `
		WHERE ` + hasTestFindings + ` AND v.findings_pruned_to = 0 AND NOT coalesce(` + isInUse + `, FALSE)`
	products, err := ReadValue(ctx, db, func(tx *Tx) ([]string, error) { return queryColumn[string](tx, query) })
	if err != nil {
		return err
	}
	for _, productID := range products {
		if err := db.pruneFindingsOfProduct(ctx, productID); err != nil {
			return err
		}
	}
	return nil
}

func (db *DB) pruneFindingsOfProduct(ctx context.Context, productID string) error {
	versions, err := ReadValue(ctx, db, func(tx *Tx) ([]storedVersion, error) { return tx.storedVersions(productID) })
	if err != nil {
		return err
	}
	for i, v := range versions {
		if !isPrunable(versions, i) {
			continue
		}
		if err := db.Write(ctx, func(tx *Tx) error { return tx.pruneVersion(productID, v.name) }); err != nil {
			return err
		}
	}
	return nil
}

// isPrunable waits until the next version is out of use too, since its rows can change until then.
func isPrunable(versions []storedVersion, i int) bool {
	if i < 0 || i+1 >= len(versions) {
		return false
	}
	v := versions[i]
	return v.hasFindings && !v.isPruned && !v.isInUse && !versions[i+1].isInUse
}

// pruneVersion does not count a line that has moved, or a text that was reworded, as a difference.
func (tx *Tx) pruneVersion(productID, name string) error {
	versions, err := tx.storedVersions(productID)
	if err != nil {
		return err
	}
	i := indexOfVersion(versions, name)
	if !isPrunable(versions, i) {
		return nil
	}
	next := versions[i+1].name

	const (
		mark = `
			UPDATE versions SET findings_pruned_to = (
				SELECT coalesce(max(number), 1) FROM test_findings WHERE product_id = $1 AND version = $2)
			WHERE product_id = $1 AND name = $2`
		prune = `
			DELETE FROM test_findings WHERE version = $3 AND number IN (
				SELECT n.number FROM ` + findingsOfVersion + ` n
				JOIN test_findings own ON own.number = n.number AND own.version = $3
				WHERE n.state = own.state AND n.severity = own.severity AND n.changed_at = own.changed_at
					AND n.until = own.until AND n.suppression = own.suppression)`
	)
	if err := tx.exec(mark, productID, name); err != nil {
		return err
	}
	return tx.exec(prune, productID, next, name)
}

// restoreTestFindings must come before a version's rows are changed or copied. It gives the version rows of its own
// again, and the one before it too, which may have borrowed from it.
func (tx *Tx) restoreTestFindings(productID, name string) error {
	versions, err := tx.storedVersions(productID)
	if err != nil {
		return fmt.Errorf("restore test findings: %w", err)
	}
	i := indexOfVersion(versions, name)
	for _, v := range versions[max(0, i-1) : i+1] {
		if err := tx.restoreVersion(productID, v); err != nil {
			return fmt.Errorf("restore test findings: %w", err)
		}
	}
	return nil
}

func (tx *Tx) restoreVersion(productID string, v storedVersion) error {
	if !v.isPruned {
		return nil
	}
	const (
		restore = `
			INSERT INTO test_findings (version, ` + testFindingContent + `)
			SELECT version, ` + testFindingContent + ` FROM ` + findingsOfVersion + ` t
			WHERE NOT EXISTS (SELECT 1 FROM test_findings own WHERE own.number = t.number AND own.version = $2)`
		unmark = `UPDATE versions SET findings_pruned_to = 0 WHERE product_id = $1 AND name = $2`
	)
	if err := tx.exec(restore, productID, v.name); err != nil {
		return err
	}
	return tx.exec(unmark, productID, v.name)
}
