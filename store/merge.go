package store

import (
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
)

// FindingsToMerge returns the test findings that are neither fixed nor false in some version of fromID that is in
// use, each once. It leaves out those that an earlier merge has given to intoID.
func (tx *Tx) FindingsToMerge(fromID, intoID string) ([]rules.TestFinding, error) {
	given, err := queryColumn[int](tx, `SELECT original FROM merged_findings WHERE product_id = $1`, intoID)
	if err != nil {
		return nil, fmt.Errorf("load merged findings: %w", err)
	}
	isTaken := map[int]bool{}
	for _, number := range given {
		isTaken[number] = true
	}
	versions, err := tx.VersionsInUse(fromID)
	if err != nil {
		return nil, err
	}

	// A finding that is in several versions is taken where it is least settled.
	var all []rules.TestFinding
	for _, state := range []rules.FindingState{rules.FindingOpen, rules.FindingReportedFixed, rules.FindingAccepted} {
		for _, version := range versions {
			filter := InVersion(version)
			filter.States = []rules.FindingState{state}
			found, err := tx.TestFindings(filter)
			if err != nil {
				return nil, err
			}
			for _, f := range found {
				if !isTaken[f.Number] {
					isTaken[f.Number] = true
					all = append(all, f)
				}
			}
		}
	}
	slices.SortFunc(all, func(a, b rules.TestFinding) int { return a.Number - b.Number })
	return all, nil
}

// MergeTestFindings gives f's version a copy of another product's findings, under new numbers. Each keeps its state
// and its age. A scanner's finding gets a scope that begins with its product's id, so that a run over f's own code
// does not close it.
func (tx *Tx) MergeTestFindings(f *rules.Facts, originals []rules.TestFinding, act rules.Act) error {
	copies := slices.Clone(originals)
	for i, original := range originals {
		if original.Tool != "" {
			copies[i].Scope = strings.TrimSuffix(original.ProductID+"/"+original.Scope, "/")
		}
	}
	if err := tx.restoreTestFindings(f.Product.ID, f.Version.Name); err != nil {
		return fmt.Errorf("merge test findings: %w", err)
	}
	if err := tx.insertTestFindings(*f, copies, act); err != nil {
		return fmt.Errorf("merge test findings: %w", err)
	}

	const (
		backdate = `UPDATE test_findings SET found_at = $2 WHERE number = $1`
		link     = `INSERT INTO merged_findings (number, original, product_id, merged_at) VALUES ($1, $2, $3, $4)`
	)
	for i, original := range originals {
		copied := &copies[i]
		copied.State, copied.Until = original.State, original.Until
		if err := tx.exec(backdate, copied.Number, at(original.FoundAt)); err != nil {
			return fmt.Errorf("merge test findings: %w", err)
		}
		if err := tx.exec(link, copied.Number, original.Number, f.Product.ID, at(act.At)); err != nil {
			return fmt.Errorf("merge test findings: %w", err)
		}
	}
	return tx.SaveTestFindings(f, TestFindingChanges{Act: act, Changed: copies})
}
