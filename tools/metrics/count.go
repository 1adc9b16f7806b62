package metrics

import (
	"errors"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
)

func (t *tally) countAssessments() {
	var toReady, toSignOff waits
	for id, a := range t.assessments {
		if !t.selects(a.ProductID) {
			continue
		}
		if t.span.Covers(a.OpenedAt) {
			t.openings = append(t.openings, a.OpenedAt)
		}
		if t.span.Covers(a.ReadyAt) {
			toReady.add(a.OpenedAt, a.ReadyAt, t.turns[id])
		}
		// One that was signed again after a revocation counts once.
		if i := slices.IndexFunc(a.SignOffs, t.began); i >= 0 {
			signedAt := a.SignOffs[i].Since
			t.signings = append(t.signings, signedAt)
			toSignOff.add(a.OpenedAt, signedAt, t.turns[id])
		}
	}
	t.Opened = len(t.openings)
	t.SignedOff = len(t.signings)
	t.DaysToReady = toReady.summary()
	t.DaysToSignOff = toSignOff.summary()
}

// began reports whether s began in the period.
func (t *tally) began(s store.Span) bool { return t.span.Covers(s.Since) }

// heldAtEnd reports whether one of the spans covers the period's last moment.
func (t *tally) heldAtEnd(spans ...store.Span) bool {
	return slices.ContainsFunc(spans, func(s store.Span) bool { return s.Covers(t.end) })
}

// countWaivers does not take a waiver to be in force if its assessment was cancelled, or its version had ended.
func (t *tally) countWaivers() {
	for _, a := range t.assessments {
		if !t.selects(a.ProductID) {
			continue
		}
		isOver := t.heldAtEnd(store.Span{Since: a.CancelledAt}) || t.heldAtEnd(a.Endings...)
		for _, waiver := range a.Waivers {
			if t.began(waiver) {
				t.WaiversGranted++
			}
			if t.heldAtEnd(waiver) && !isOver && t.inPortfolio(a.ProductID) {
				t.WaiversInForce++
			}
		}
	}
}

func (t *tally) countLive() {
	hasLive := map[string]bool{}
	for _, a := range t.assessments {
		if t.heldAtEnd(a.SignOffs...) && !t.heldAtEnd(a.Endings...) {
			hasLive[a.ProductID] = true
		}
	}
	t.ProductsLive = t.countInPortfolio(hasLive)
}

// countReviews leaves its figures unknown for a period that ended before tasks were timed.
func (t *tally) countReviews() error {
	isTimed := t.heldAtEnd(store.Span{Since: t.firstTurn})
	switch {
	case !isTimed && t.hasOpenedBefore(t.span.Until):
		return nil
	case t.span.Covers(t.firstTurn) && t.hasOpenedBefore(t.firstTurn):
		t.ReviewsSince = t.firstTurn.In(t.c.Zone).Format(time.DateOnly)
	}

	ended, err := t.c.TasksEnded(t.span.Since, t.span.Until)
	if err != nil {
		return err
	}
	open, err := t.c.TasksOpenAt(t.end)
	if err != nil {
		return err
	}

	var done, inTime, overdue int
	for _, task := range ended {
		if task.Outcome != store.TaskDone || !t.selects(t.assessments[task.AssessmentID].ProductID) {
			continue
		}
		done++
		if task.EndedInTime() {
			inTime++
		}
	}
	for _, task := range open {
		if task.IsOverdue(t.end) && t.inPortfolio(t.assessments[task.AssessmentID].ProductID) {
			overdue++
		}
	}
	t.ReviewsDone, t.ReviewsInTime, t.ReviewsOverdue = &done, &inTime, &overdue
	return nil
}

func (h *history) hasOpenedBefore(moment time.Time) bool {
	for _, a := range h.assessments {
		if a.OpenedAt.Before(moment) {
			return true
		}
	}
	return false
}

// countFindings counts a finding once, however often and in however many versions it was fixed.
func (t *tally) countFindings() error {
	counts, err := t.c.FindingCounts(t.span)
	if err != nil {
		return err
	}
	opened := 0
	fixed := map[int]bool{}
	for _, count := range counts {
		if !t.selects(count.ProductID) {
			continue
		}
		opened += count.Opened
		for _, number := range count.Fixed {
			fixed[number] = true
		}
	}
	t.FindingsOpened, t.FindingsFixed = &opened, new(len(fixed))
	return nil
}

// countOverdueFindings leaves its figure unknown if a product's backlog was not yet kept at the period's end.
func (t *tally) countOverdueFindings() error {
	backlogs, err := t.c.BacklogsAt(t.end)
	if err != nil {
		return err
	}
	policy, err := t.policyAtEnd()
	if err != nil {
		return err
	}

	overdue := 0
	for productID, backlog := range backlogs {
		if !t.inPortfolio(productID) {
			continue
		}
		if backlog == nil {
			return nil
		}
		for _, findings := range backlog {
			isAccepted := t.end.Before(findings.AcceptedUntil)
			if !isAccepted && policy.Tests.IsOverdue(findings.Severity, findings.FoundOn, t.end) {
				overdue += findings.Count
			}
		}
	}
	t.FindingsOverdue = &overdue
	return nil
}

func (t *tally) policyAtEnd() (*rules.Policy, error) {
	if !t.Closed {
		return t.c.Policy, nil
	}
	policy, err := t.c.PolicyAt(t.end)
	if errors.Is(err, store.ErrNotFound) { // the program had not yet run, so there was no finding to judge
		return t.c.Policy, nil
	}
	return policy, err
}

// trend shares out what was opened and signed off among the parts of the period that have begun.
func (t *tally) trend() (unit string, steps []Step) {
	by, parts := t.period.parts()
	for _, part := range parts {
		span := part.span(t.c.Zone)
		if span.Since.After(t.end) {
			break
		}
		step := Step{Label: part.label, Opened: countIn(span, t.openings), SignedOff: countIn(span, t.signings)}
		steps = append(steps, step)
	}
	return string(by), steps
}

func countIn(span store.Span, times []time.Time) int {
	count := 0
	for _, t := range times {
		if span.Covers(t) {
			count++
		}
	}
	return count
}
