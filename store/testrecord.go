package store

import (
	"cmp"
	"fmt"
	"slices"

	"prodsec/rules"
)

// These bound what each sign-off keeps of a product with a great many findings. An auditor needs each decision,
// but of the open findings mainly the counts, which are all frozen.
const (
	maxRecordedDecisions = 5000
	maxRecordedOpen      = 500
)

// TestRecord lists the findings that f's version has not fixed, for a sign-off to freeze or a bundle to show.
// It returns nil if the version has never had a finding.
func (tx *Tx) TestRecord(f rules.Facts) (*rules.TestRecord, error) {
	if len(f.Tests) == 0 {
		return nil, nil
	}
	filter := InVersion(f)
	filter.States = []rules.FindingState{
		rules.FindingOpen, rules.FindingReportedFixed, rules.FindingAccepted, rules.FindingFalsePositive,
	}
	unfixed, err := tx.TestFindings(filter)
	if err != nil {
		return nil, err
	}
	decisions, err := tx.testDecisions(f)
	if err != nil {
		return nil, err
	}
	closures, err := tx.MassClosures(f.Product.ID)
	if err != nil {
		return nil, err
	}

	slices.SortStableFunc(unfixed, func(a, b rules.TestFinding) int {
		return cmp.Compare(b.Severity.Rank(), a.Severity.Rank())
	})
	record := &rules.TestRecord{MassClosures: closures}
	decisionsLeft, openLeft := maxRecordedDecisions, maxRecordedOpen
	for _, found := range unfixed {
		left := &decisionsLeft
		if found.State.IsOpen() {
			left = &openLeft
		}
		if *left == 0 {
			record.Omitted++
			continue
		}
		*left--
		found.Details = ""
		entry := rules.RecordedFinding{TestFinding: found, Decided: decisions[found.Number]}
		record.Findings = append(record.Findings, entry)
	}
	return record, nil
}

// TestDeciders lists the reviewers on whose word findings of f's version are accepted, or are false positives.
func (tx *Tx) TestDeciders(f rules.Facts) ([]rules.Person, error) {
	decisions, err := tx.testDecisions(f)
	if err != nil {
		return nil, err
	}
	var people []rules.Person
	for _, act := range decisions {
		if !slices.Contains(people, act.By) {
			people = append(people, act.By)
		}
	}
	return people, nil
}

// testDecisions returns, by number, the decision behind each finding that is accepted or is a false positive.
// It may have been made in an earlier version.
func (tx *Tx) testDecisions(f rules.Facts) (map[int]rules.Act, error) {
	const query = `
		SELECT e.finding, e.at, e.actor, e.reason
		FROM ` + findingsOfVersion + ` t JOIN test_finding_events e ON e.finding = t.number AND e.state = t.state
		WHERE t.state IN ('accepted', 'false_positive') AND e.at <= t.changed_at
		ORDER BY e.number`
	var (
		number int
		act    rules.Act
	)
	decisions := map[int]rules.Act{}
	columns := list(&number, millis{&act.At}, asJSON(&act.By), &act.Reason)
	err := tx.each(query, list(f.Product.ID, f.Version.Name), columns, func() { decisions[number] = act })
	if err != nil {
		return nil, fmt.Errorf("load decisions on test findings: %w", err)
	}
	return decisions, nil
}
