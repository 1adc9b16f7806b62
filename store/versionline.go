package store

// This file keeps a new version from starting cleaner than those that it follows. Those are not only the current one:
// 4.2.1 after 5.0 also follows 4.2, and 6.0 follows 5.0 even if the product has returned to 4.2 meanwhile.

import (
	"fmt"
	"slices"

	"prodsec/rules"
)

// A storedVersion is what decides where a version's findings come from, and whether they can be pruned.
type storedVersion struct {
	name                                              string
	isCurrent, isLive, isInUse, hasFindings, isPruned bool
}

// storedVersions lists a product's versions, oldest first.
func (tx *Tx) storedVersions(productID string) ([]storedVersion, error) {
	const query = `
		SELECT
			v.name, v.name = p.version, coalesce(` + isLive + `, FALSE), coalesce(` + isInUse + `, FALSE),
			` + hasTestFindings + `, v.findings_pruned_to > 0
		FROM ` + allVersions + `
		WHERE p.id = $1 ORDER BY v.created_at, v.name`
	columns := func(v *storedVersion) []any {
		return list(&v.name, &v.isCurrent, &v.isLive, &v.isInUse, &v.hasFindings, &v.isPruned)
	}
	return queryRows(tx, columns, query, productID)
}

func indexOfVersion(versions []storedVersion, name string) int {
	return slices.IndexFunc(versions, func(v storedVersion) bool { return v.name == name })
}

// predecessors are the versions whose findings a new one begins with.
type predecessors struct {
	// current gives all its findings, and the others their unfixed ones. Several may name the same version.
	current string
	// newest was started last. Of those whose names begin most like the new one's, line was, and liveLine is live.
	newest, line, liveLine string
}

// predecessorsOf finds none for a version that is stored already, or if the product has never had a finding.
func (tx *Tx) predecessorsOf(productID, name string) (p predecessors, found bool, err error) {
	versions, err := tx.storedVersions(productID)
	if err != nil {
		return predecessors{}, false, err
	}
	current := slices.IndexFunc(versions, func(v storedVersion) bool { return v.isCurrent })
	hasFindings := slices.ContainsFunc(versions, func(v storedVersion) bool { return v.hasFindings })
	if current < 0 || !hasFindings || indexOfVersion(versions, name) >= 0 {
		return predecessors{}, false, nil
	}

	p = predecessors{current: versions[current].name, newest: versions[len(versions)-1].name}
	p.line, p.liveLine = p.current, p.current
	isNearer := func(a, b string) bool { return rules.SharedVersionParts(a, name) > rules.SharedVersionParts(b, name) }
	for _, v := range slices.Backward(versions) {
		if isNearer(v.name, p.line) {
			p.line = v.name
		}
		if v.isLive && isNearer(v.name, p.liveLine) {
			p.liveLine = v.name
		}
	}
	return p, true, nil
}

func (p predecessors) others() []string {
	others := []string{p.liveLine, p.line, p.newest}
	slices.Sort(others)
	return slices.DeleteFunc(slices.Compact(others), func(name string) bool { return name == p.current })
}

// isLostFromLine selects, of version $2's findings, the unfixed ones that version $3 lacks, or has as fixed.
const isLostFromLine = `
	f.state NOT IN ('fixed', 'false_positive') AND NOT EXISTS (
		SELECT 1 FROM test_findings o WHERE o.number = f.number AND o.version = $3 AND o.state <> 'fixed')`

// inheritTestFindings stores a new version with the findings of its predecessors.
func (tx *Tx) inheritTestFindings(productID string, v rules.Version) error {
	p, found, err := tx.predecessorsOf(productID, v.Name)
	if err != nil || !found {
		return err
	}
	if err := tx.saveVersion(productID, v); err != nil {
		return err
	}

	const (
		copyAll = `
			INSERT INTO test_findings (version, ` + testFindingContent + `)
			SELECT CAST($3 AS TEXT), ` + testFindingContent + ` FROM ` + findingsOfVersion + ` f`
		dropFixed = `
			DELETE FROM test_findings WHERE version = $3 AND number IN (
				SELECT f.number FROM ` + findingsOfVersion + ` f WHERE ` + isLostFromLine + `)`
		copyLost = copyAll + ` WHERE ` + isLostFromLine
	)
	if err := tx.exec(copyAll, productID, p.current, v.Name); err != nil {
		return err
	}
	others := p.others()
	if len(others) == 0 {
		return tx.copyTestTallies(productID, p.current, v.Name)
	}
	for _, other := range others {
		if err := tx.exec(dropFixed, productID, other, v.Name); err != nil {
			return err
		}
		if err := tx.exec(copyLost, productID, other, v.Name); err != nil {
			return err
		}
	}
	_, err = tx.countTestFindings(productID, v.Name)
	return err
}

// TestTalliesOfLine counts the findings that a new version would begin with, beside those of the current one.
func (tx *Tx) TestTalliesOfLine(productID, name string) (rules.TestTallies, error) {
	p, found, err := tx.predecessorsOf(productID, name)
	if err != nil {
		return nil, fmt.Errorf("find a version's line: %w", err)
	}
	if !found {
		return nil, nil
	}

	// A finding that two of the others have is counted for the first.
	const isUncounted = `
		NOT EXISTS (
			SELECT 1 FROM test_findings c
			WHERE c.number = f.number AND c.version IN ($4, $5, $6) AND c.version < $2 AND c.version <> $3
				AND c.state NOT IN ('fixed', 'false_positive'))`
	var all rules.TestTallies
	for _, other := range p.others() {
		const from = findingsOfVersion + ` f WHERE ` + isLostFromLine + ` AND ` + isUncounted
		tallies, err := tx.tallyTestFindings(from, productID, other, p.current, p.liveLine, p.line, p.newest)
		if err != nil {
			return nil, fmt.Errorf("count test findings: %w", err)
		}
		all = append(all, tallies...)
	}
	return all, nil
}
