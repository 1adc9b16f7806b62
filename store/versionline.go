package store

// This file keeps a patch of an older live version, such as 4.2.1 after 5.0, from losing that version's findings.

import (
	"fmt"

	"prodsec/rules"
)

// isLostFromLine selects the unfixed findings of version $2 that version $3 lacks, or has as fixed.
const isLostFromLine = `
	f.product_id = $1 AND f.version = $2 AND f.state NOT IN ('fixed', 'false_positive') AND NOT EXISTS (
		SELECT 1 FROM test_findings o WHERE o.number = f.number AND o.version = $3 AND o.state <> 'fixed')`

// A line is the live version that a new one continues, although another is current.
type line struct{ live, current string }

// lineOf finds the live version whose name begins most like a new one's, if that is more than the current one's does.
// It finds none for a version that is stored already.
func (tx *Tx) lineOf(productID, name string) (best line, found bool, err error) {
	const query = `
		SELECT a.version, p.version FROM assessments a JOIN products p ON p.id = a.product_id
		WHERE p.id = $1 AND ` + isLive + `
			AND NOT EXISTS (SELECT 1 FROM versions n WHERE n.product_id = $1 AND n.name = $2)
		ORDER BY a.number DESC`
	lines, err := queryRows(tx, func(l *line) []any { return list(&l.live, &l.current) }, query, productID, name)
	if err != nil {
		return line{}, false, err
	}

	most := 0
	for _, l := range lines {
		shared := rules.SharedVersionParts(l.live, name)
		if shared > max(most, rules.SharedVersionParts(l.current, name)) {
			best, most = l, shared
		}
	}
	return best, most > 0, nil
}

// inheritTestFindings gives a new version the current one's findings, and those that are unfixed in its own line.
func (tx *Tx) inheritTestFindings(productID string, v rules.Version) error {
	own, hasLine, err := tx.lineOf(productID, v.Name)
	if err != nil {
		return err
	}
	if err := tx.carryTestFindings(productID, v); err != nil || !hasLine {
		return err
	}
	if err := tx.saveVersion(productID, v); err != nil {
		return err
	}

	const (
		lost      = ` FROM test_findings f WHERE ` + isLostFromLine
		dropFixed = `DELETE FROM test_findings WHERE version = $3 AND number IN (SELECT f.number` + lost + `)`
		copyLost  = `
			INSERT INTO test_findings (version, ` + testFindingContent + `)
			SELECT CAST($3 AS TEXT), ` + testFindingContent + lost
	)
	for _, statement := range []string{dropFixed, copyLost} {
		if err := tx.exec(statement, productID, own.live, v.Name); err != nil {
			return err
		}
	}
	_, err = tx.countTestFindings(productID, v.Name)
	return err
}

// TestTalliesOfLine counts the findings that a new version would begin with, beside those of the current one.
func (tx *Tx) TestTalliesOfLine(productID, name string) (rules.TestTallies, error) {
	own, hasLine, err := tx.lineOf(productID, name)
	if err != nil {
		return nil, fmt.Errorf("find a version's line: %w", err)
	}
	if !hasLine {
		return nil, nil
	}
	tallies, err := tx.tallyTestFindings(isLostFromLine, productID, own.live, own.current)
	if err != nil {
		return nil, fmt.Errorf("count test findings: %w", err)
	}
	return tallies, nil
}
