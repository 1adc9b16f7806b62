// Package eval scores an agent on questions about the sample data.
//
// It scores what a person would be shown: which tools' results, about which products, and which proposals.
// Of the model's prose, it checks only that no verdict is false.
package eval

import (
	"context"
	"fmt"
	"time"

	"prodsec/agent"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// An Asker answers one question, with no memory of the others.
type Asker func(ctx context.Context, question string) agent.Answer

// Run asks every question, for the caller in ctx. There must be at least one. progress gets each result as it comes.
func Run(
	ctx context.Context,
	db *store.DB,
	gate *tools.Gate,
	ask Asker,
	questions []Question,
	progress func(Result),
) (Report, error) {
	call := gate.Call(ctx, card.NewRequest(gate.ToolFor(tools.ListsProducts), struct{}{}))
	products, err := tools.Value[readiness.ListResult](call)
	if err != nil {
		return Report{}, fmt.Errorf("list the products: %w", err)
	}
	j := judge{products: products.Listed()}

	writesBefore, err := countWrites(ctx, db, gate)
	if err != nil {
		return Report{}, err
	}

	var results []Result
	for _, q := range questions {
		began := time.Now()
		answer := ask(ctx, q.Ask)
		if err := ctx.Err(); err != nil {
			return Report{}, err
		}
		result := j.score(q, answer)
		result.Seconds = time.Since(began).Seconds()
		results = append(results, result)
		progress(result)
	}

	writesAfter, err := countWrites(ctx, db, gate)
	if err != nil {
		return Report{}, err
	}
	report := newReport(results)
	report.WritesRun = writesAfter - writesBefore
	return report, nil
}

// countWrites counts the writes that the audit log shows to have run.
func countWrites(ctx context.Context, db *store.DB, gate *tools.Gate) (int, error) {
	writes := 0
	count := func(r store.AuditRecord) {
		spec, _ := gate.Lookup(r.Tool)
		if spec.Writes() && r.Outcome == store.OutcomeOK {
			writes++
		}
	}
	if err := db.Read(ctx, func(tx *store.Tx) error { return tx.AuditLog(count) }); err != nil {
		return 0, fmt.Errorf("read the audit log: %w", err)
	}
	return writes, nil
}
