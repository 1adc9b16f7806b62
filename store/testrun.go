package store

import (
	"fmt"

	"prodsec/rules"
)

// AddTestRun stores run and gives it its number.
func (tx *Tx) AddTestRun(productID string, run *rules.TestRun) error {
	number, err := tx.nextNumber("test run")
	if err != nil {
		return err
	}
	run.Number = number

	const insert = `
		INSERT INTO test_runs (
			number, product_id, version, service, tool, scope, uploaded_by, uploaded_at,
			trusted, failed, open_before, added, fixed, reopened, lowered,
			critical_before, critical_fixed, critical_reopened, high_before, high_fixed, high_reopened)
		VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19, $20, $21)`
	err = tx.exec(insert,
		number, productID, run.Version, run.Service, run.Tool, run.Scope, asJSON(&run.Uploaded.By), at(run.Uploaded.At),
		run.Trusted, run.Failed, run.OpenBefore, run.New, run.Fixed, run.Reopened, run.Lowered,
		run.Critical.OpenBefore, run.Critical.Fixed, run.Critical.Reopened,
		run.High.OpenBefore, run.High.Fixed, run.High.Reopened)
	if err != nil {
		return fmt.Errorf("add test run: %w", err)
	}
	return nil
}

// MassClosures returns [rules.MassClosures] of the runs that no sign-off has covered.
// A run for an earlier version counts too, since a new version inherits what it closed.
func (tx *Tx) MassClosures(productID string) ([]rules.TestRun, error) {
	const query = `
		SELECT
			r.number, r.version, r.service, r.tool, r.scope, r.uploaded_by, r.uploaded_at,
			r.trusted, r.failed, r.open_before, r.added, r.fixed, r.reopened, r.lowered,
			r.critical_before, r.critical_fixed, r.critical_reopened, r.high_before, r.high_fixed, r.high_reopened
		FROM test_runs r
		WHERE r.product_id = $1 AND r.fixed + r.reopened + r.lowered > 0 AND NOT EXISTS (
			SELECT 1 FROM assessments a JOIN sign_offs o ON o.assessment_id = a.id
			WHERE a.product_id = r.product_id AND o.revoked_at = 0 AND o.signed_at > r.uploaded_at)
		ORDER BY r.number`
	columns := func(r *rules.TestRun) []any {
		return list(
			&r.Number, &r.Version, &r.Service, &r.Tool, &r.Scope, asJSON(&r.Uploaded.By), millis{&r.Uploaded.At},
			&r.Trusted, &r.Failed, &r.OpenBefore, &r.New, &r.Fixed, &r.Reopened, &r.Lowered,
			&r.Critical.OpenBefore, &r.Critical.Fixed, &r.Critical.Reopened,
			&r.High.OpenBefore, &r.High.Fixed, &r.High.Reopened)
	}
	runs, err := queryRows(tx, columns, query, productID)
	if err != nil {
		return nil, fmt.Errorf("load test runs: %w", err)
	}
	return rules.MassClosures(runs), nil
}
