package store

import (
	"fmt"
	"slices"

	"prodsec/rules"
)

// FindingsOfRun returns the findings of f's version that one scanner has found in one scope, oldest first.
// There can be very many, so it reads only the columns in which they differ, and keeps one copy of a repeated text.
// It needs a write transaction.
func (tx *Tx) FindingsOfRun(f rules.Facts, service, tool, scope string) ([]rules.TestFinding, error) {
	if err := tx.restoreTestFindings(f.Product.ID, f.Version.Name); err != nil {
		return nil, err
	}
	const from = `
		FROM test_findings
		WHERE product_id = $1 AND version = $2 AND service = $3 AND tool = $4 AND scope = $5`
	args := list(f.Product.ID, f.Version.Name, service, tool, scope)
	count, err := queryValue[int](tx, `SELECT count(*)`+from, args...)
	if err != nil {
		return nil, fmt.Errorf("count test findings: %w", err)
	}

	const query = `
		SELECT
			number, rule, path, line, match_keys, title, details, severity,
			state, found_at, changed_at, until, suppression, justification` + from
	row := rules.TestFinding{
		ProductID: f.Product.ID, Version: f.Version.Name, Service: service, Tool: tool, Scope: scope,
	}
	severity, state := (*string)(&row.Severity), (*string)(&row.State)
	columns := list(
		&row.Number, &row.Rule, &row.Path, &row.Line, &row.MatchKeys, &row.Title, &row.Details, severity,
		state, millis{&row.FoundAt}, millis{&row.ChangedAt}, millis{&row.Until},
		(*string)(&row.Suppression), &row.Justification)
	repeated := []*string{&row.Rule, &row.Path, &row.Title, &row.Details, severity, state}

	all := make([]rules.TestFinding, 0, count)
	texts := make(map[string]string)
	err = tx.each(query, args, columns, func() {
		for _, text := range repeated {
			if kept, ok := texts[*text]; ok {
				*text = kept
			} else {
				texts[*text] = *text
			}
		}
		all = append(all, row)
	})
	if err != nil {
		return nil, fmt.Errorf("load test findings: %w", err)
	}
	slices.SortFunc(all, func(a, b rules.TestFinding) int { return a.Number - b.Number })
	return all, nil
}
