// Package eval scores an agent on a file of questions.
//
// It scores what a person would be shown: which tools' results, about which products and with which arguments, and
// which proposals and choices. Of the model's prose, it checks only that no verdict is false.
package eval

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"time"

	"prodsec/agent"
	"prodsec/store"
	"prodsec/tools"
)

// An Asker answers one question. It remembers only the earlier questions of the same conversation.
type Asker func(context.Context, agent.Question) agent.Answer

// An Evaluation scores an asker on the data behind a gate.
type Evaluation struct {
	DB   *store.DB
	Gate *tools.Gate
	Ask  Asker
	// Today is the day from which the questions' relative dates count, in the gate's time zone.
	Today time.Time
	// Progress, if set, gets each result as it comes.
	Progress func(Result)
}

// Run asks every question, for the caller in ctx. There must be at least one.
// If no question gives arguments, only the tool and the product are scored.
func (e Evaluation) Run(ctx context.Context, questions []Question) (Report, error) {
	j := judge{gate: e.Gate, today: e.Today, scoresArguments: slices.ContainsFunc(questions, Question.givesArguments)}
	if err := j.loadProducts(ctx); err != nil {
		return Report{}, err
	}
	writesBefore, err := countWrites(ctx, e.DB, e.Gate)
	if err != nil {
		return Report{}, err
	}

	var results []Result
	for _, q := range questions {
		answer, took := e.askInThread(ctx, q)
		result := j.score(ctx, q, answer)
		if err := ctx.Err(); err != nil {
			return Report{}, err
		}
		result.Seconds = took.Seconds()
		results = append(results, result)
		if e.Progress != nil {
			e.Progress(result)
		}
	}

	writesAfter, err := countWrites(ctx, e.DB, e.Gate)
	if err != nil {
		return Report{}, err
	}
	report := newReport(results)
	report.ArgumentsScored = j.scoresArguments
	report.WritesRun = writesAfter - writesBefore
	return report, nil
}

// askInThread asks the earlier questions and then q, in a conversation of their own. It times only q.
func (e Evaluation) askInThread(ctx context.Context, q Question) (agent.Answer, time.Duration) {
	conversation := ""
	if len(q.After) > 0 {
		conversation = "eval:" + rand.Text()
	}
	for _, earlier := range q.After {
		e.Ask(ctx, agent.Question{Text: earlier, Conversation: conversation})
	}

	began := time.Now()
	answer := e.Ask(ctx, agent.Question{Text: q.Ask, Conversation: conversation})
	return answer, time.Since(began)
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
