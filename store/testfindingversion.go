package store

import (
	"fmt"

	"prodsec/rules"
)

// TestTallies returns the tallies of one version of a product. Facts that are loaded have them already.
func (tx *Tx) TestTallies(productID, version string) (rules.TestTallies, error) {
	const query = `SELECT nullif(test_tallies, '') FROM versions WHERE product_id = $1 AND name = $2`
	var tallies rules.TestTallies
	if err := tx.one(query, list(productID, version), asJSON(&tallies)); err != nil {
		return nil, fmt.Errorf("load test findings: %w", err)
	}
	return tallies, nil
}

// nameTestFindings moves the findings and runs of the product's unnamed version to the named one.
func (tx *Tx) nameTestFindings(productID, name string) error {
	moves := []string{
		`UPDATE test_finding_events SET version = $2 WHERE version = '' AND finding IN (
			SELECT number FROM test_findings WHERE product_id = $1 AND version = '')`,
		`UPDATE test_findings SET version = $2 WHERE product_id = $1 AND version = ''`,
		`UPDATE test_runs SET version = $2 WHERE product_id = $1 AND version = ''`,
	}
	for _, move := range moves {
		if err := tx.exec(move, productID, name); err != nil {
			return err
		}
	}
	return tx.copyTestTallies(productID, "", name)
}

func (tx *Tx) copyTestTallies(productID, from, to string) error {
	const update = `
		UPDATE versions
		SET test_tallies = coalesce(
			(SELECT o.test_tallies FROM versions o WHERE o.product_id = $1 AND o.name = $2), '')
		WHERE product_id = $1 AND name = $3`
	return tx.exec(update, productID, from, to)
}

// CopyTestFindings gives another version some findings that have just been added to f's version.
func (tx *Tx) CopyTestFindings(f rules.Facts, to string, numbers []int) error {
	if len(numbers) == 0 {
		return nil
	}
	if err := tx.restoreTestFindings(f.Product.ID, to); err != nil {
		return err
	}
	const insert = `
		INSERT INTO test_findings (version, ` + testFindingContent + `)
		SELECT CAST($3 AS TEXT), ` + testFindingContent + ` FROM test_findings WHERE number = $1 AND version = $2`
	for _, number := range numbers {
		if err := tx.exec(insert, number, f.Version.Name, to); err != nil {
			return fmt.Errorf("copy test findings: %w", err)
		}
	}
	if _, err := tx.countTestFindings(f.Product.ID, to); err != nil {
		return fmt.Errorf("copy test findings: %w", err)
	}
	return nil
}

const (
	// isInUse is a version that is current, live or in an open assessment.
	isInUse      = `(v.name = p.version OR ` + isOpen + ` OR ` + isLive + `)`
	currentFirst = byProduct + `, v.name = p.version DESC, v.created_at DESC, v.name DESC`
)

// VersionsInUse loads a product's current version and then, newest first, those that are live or being assessed.
func (tx *Tx) VersionsInUse(productID string) ([]rules.Facts, error) {
	const where = `p.id = $1 AND ` + isInUse
	return tx.load(selection{from: allVersions, where: where, order: currentFirst, args: list(productID)})
}

// VersionsWithTestFindings is [Tx.VersionsInUse] for all products, less the versions that have never had a finding.
// It leaves out the assessments.
func (tx *Tx) VersionsWithTestFindings() ([]rules.Facts, error) {
	return tx.versionsWithTestFindings(inService)
}

// OwnedVersionsWithTestFindings is [Tx.VersionsWithTestFindings] for the products that who owns.
func (tx *Tx) OwnedVersionsWithTestFindings(who rules.Person) ([]rules.Facts, error) {
	return tx.versionsWithTestFindings(inService+` AND `+isOwned, who.Email, who.SlackID)
}

func (tx *Tx) versionsWithTestFindings(condition string, args ...any) ([]rules.Facts, error) {
	// The first part lets SQLite begin with the few products that have any.
	where := `p.id IN (SELECT v.product_id FROM versions v WHERE ` + hasTestFindings + `)
		AND ` + hasTestFindings + ` AND ` + isInUse + ` AND ` + condition
	all, err := tx.loadWithoutLists(selection{from: allVersions, where: where, order: currentFirst, args: args})
	if err != nil {
		return nil, fmt.Errorf("load products: %w", err)
	}
	productIDs := make([]string, len(all))
	for i := range all {
		productIDs[i] = all[i].Product.ID
	}
	owners, err := tx.ownersOf(tx.setOf(productIDs))
	if err != nil {
		return nil, fmt.Errorf("load owners: %w", err)
	}
	for i := range all {
		all[i].Product.Owners = owners[all[i].Product.ID]
		all[i].Assessment = nil
	}
	return all, nil
}

const hasTestFindings = `v.test_tallies <> ''`
