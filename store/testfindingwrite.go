package store

import (
	"encoding/json"
	"fmt"

	"prodsec/rules"
)

// TestFindingChanges are what one act does to a product's test findings.
type TestFindingChanges struct {
	Act rules.Act
	// Added are new. Saving gives each its number, product and version, and opens it at the time of the act.
	Added []rules.TestFinding
	// Changed have a new state, and get an entry in their history. Each may be of any version.
	Changed []rules.TestFinding
	// Updated differ in something else, such as their line. Leave out those that do not differ at all.
	Updated []rules.TestFinding
}

// SaveTestFindings stores the changes, and keeps f's tallies in step. New findings go to f's version.
func (tx *Tx) SaveTestFindings(f *rules.Facts, changes TestFindingChanges) error {
	if err := tx.saveTestFindings(f, changes); err != nil {
		return fmt.Errorf("save test findings: %w", err)
	}
	return nil
}

func (tx *Tx) saveTestFindings(f *rules.Facts, changes TestFindingChanges) error {
	versions := changes.versions(f.Version.Name)
	for version := range versions {
		if err := tx.restoreTestFindings(f.Product.ID, version); err != nil {
			return err
		}
	}
	if err := tx.insertTestFindings(*f, changes.Added, changes.Act); err != nil {
		return err
	}
	if err := tx.updateTestFindings(changes.Changed); err != nil {
		return err
	}
	if err := tx.updateTestFindings(changes.Updated); err != nil {
		return err
	}
	if err := tx.recordTestFindings(addedByHand(changes.Added), changes.Act); err != nil {
		return err
	}
	if err := tx.recordTestFindings(changes.Changed, changes.Act); err != nil {
		return err
	}
	if err := tx.addFindingCount(f.Product.ID, changes); err != nil {
		return err
	}

	for version := range versions {
		tallies, err := tx.countTestFindings(f.Product.ID, version)
		if err != nil {
			return err
		}
		if version == f.Version.Name {
			f.Tests = tallies
		}
	}
	return nil
}

// versions returns those that the changes touch. New findings go to addedTo.
func (c TestFindingChanges) versions(addedTo string) map[string]bool {
	versions := map[string]bool{}
	if len(c.Added) > 0 {
		versions[addedTo] = true
	}
	for _, findings := range [][]rules.TestFinding{c.Changed, c.Updated} {
		for i := range findings {
			versions[findings[i].Version] = true
		}
	}
	return versions
}

func addedByHand(added []rules.TestFinding) []rules.TestFinding {
	var byHand []rules.TestFinding
	for i := range added {
		if added[i].Tool == "" {
			byHand = append(byHand, added[i])
		}
	}
	return byHand
}

func (tx *Tx) insertTestFindings(in rules.Facts, added []rules.TestFinding, act rules.Act) error {
	if len(added) == 0 {
		return nil
	}
	first, err := tx.nextNumbers("FND", len(added))
	if err != nil {
		return err
	}

	rows := tx.insertInto(`test_findings (version, `+testFindingContent+`)`, "")
	now := act.At.UnixMilli()
	for i := range added {
		f := &added[i]
		f.Number, f.ProductID, f.Version = first+i, in.Product.ID, in.Version.Name
		f.FoundAt = act.At
		f.SetState(rules.FindingOpen, act.At)
		rows.add(
			f.Version, f.Number, f.ProductID, f.Service, f.Tool, f.Scope, f.Rule, f.Path, f.Line, f.MatchKeys,
			f.Title, f.Details, string(f.Severity), string(f.State), now, now, 0,
			string(f.Suppression), f.Justification)
	}
	if err := rows.finish(); err != nil {
		return err
	}
	return tx.replan(len(added), "test_findings")
}

func (tx *Tx) updateTestFindings(findings []rules.TestFinding) error {
	const update = `
		UPDATE test_findings SET
			path = $3, line = $4, match_keys = $5, title = $6, details = $7, severity = $8,
			state = $9, changed_at = $10, until = $11, suppression = $12, justification = $13
		WHERE number = $1 AND version = $2`
	for i := range findings {
		f := &findings[i]
		err := tx.exec(update,
			f.Number, f.Version, f.Path, f.Line, f.MatchKeys, f.Title, f.Details, string(f.Severity),
			string(f.State), millis{&f.ChangedAt}, millis{&f.Until}, string(f.Suppression), f.Justification)
		if err != nil {
			return err
		}
	}
	return nil
}

// recordTestFindings adds each finding's present state to its history.
func (tx *Tx) recordTestFindings(findings []rules.TestFinding, act rules.Act) error {
	if len(findings) == 0 {
		return nil
	}
	first, err := tx.nextNumbers("test finding event", len(findings))
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(act.By)
	if err != nil {
		return err
	}
	actor := string(encoded)

	rows := tx.insertInto(`test_finding_events (finding, number, version, state, until, at, actor, reason)`, "")
	for i := range findings {
		f := &findings[i]
		rows.add(
			f.Number, first+i, f.Version, string(f.State), millis{&f.Until}, act.At.UnixMilli(), actor, act.Reason)
	}
	return rows.finish()
}

// tallyTestFindings counts the findings that a FROM clause, with its conditions, selects.
func (tx *Tx) tallyTestFindings(from string, args ...any) (rules.TestTallies, error) {
	// A day has 86,400,000 milliseconds.
	query := `
		SELECT
			severity, state,
			suppression = 'proposed' AND state NOT IN ('fixed', 'false_positive'),
			CASE WHEN state IN ('fixed', 'false_positive') THEN 0 ELSE found_at - found_at % 86400000 END,
			until, min(changed_at), count(*)
		FROM ` + from + `
		GROUP BY 1, 2, 3, 4, 5
		ORDER BY 1, 2, 3, 4, 5`
	columns := func(t *rules.TestTally) []any {
		return list(
			&t.Severity, &t.State, &t.Proposed, millis{&t.FoundOn}, millis{&t.Until}, millis{&t.ChangedAt}, &t.Count)
	}
	return queryRows(tx, columns, query, args...)
}

// countTestFindings stores and returns a version's tallies.
func (tx *Tx) countTestFindings(productID, version string) (rules.TestTallies, error) {
	tallies, err := tx.tallyTestFindings(`test_findings WHERE product_id = $1 AND version = $2`, productID, version)
	if err != nil {
		return nil, err
	}

	const update = `UPDATE versions SET test_tallies = $3 WHERE product_id = $1 AND name = $2`
	if err := tx.exec(update, productID, version, asJSON(&tallies)); err != nil {
		return nil, err
	}
	return tallies, nil
}
