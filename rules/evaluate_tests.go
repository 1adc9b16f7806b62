package rules

import (
	"fmt"
	"time"
)

// A TestRule is what the policy says about test findings.
type TestRule struct {
	// From is the lowest severity that blocks a sign-off as soon as it is found. If it is empty, none does.
	From Severity
	// FixWithinDays holds the time to fix a finding, by severity. One with no entry never falls due.
	FixWithinDays map[Severity]int
}

// defaultTestRule is the same in every edition. To change it, add an edition.
func defaultTestRule() TestRule {
	return TestRule{From: High, FixWithinDays: map[Severity]int{Critical: 7, High: 30, Medium: 90, Low: 120}}
}

// Blocks reports whether an open finding of this severity blocks before it is overdue.
func (r TestRule) Blocks(s Severity) bool { return r.From != "" && s.Rank() >= r.From.Rank() }

// Due returns the last day on which to fix a finding, as its start in UTC. It is zero if there is none.
func (r TestRule) Due(s Severity, foundAt time.Time) time.Time {
	days, ok := r.FixWithinDays[s]
	if !ok {
		return time.Time{}
	}
	return foundAt.UTC().Truncate(Day).AddDate(0, 0, days)
}

// IsOverdue reports whether the day of [TestRule.Due] has ended.
func (r TestRule) IsOverdue(s Severity, foundAt, now time.Time) bool {
	from := r.overdueFrom(s, foundAt)
	return !from.IsZero() && !now.Before(from)
}

// The kinds of blocker that test findings make. Each finding counts in one at most.
// Such a blocker's About is its kind.
const (
	// BlockTestFindings is for open findings of a severity that blocks.
	BlockTestFindings BlockerKind = "test_findings"
	// BlockOverdueFindings is for open findings of any severity that are past their date.
	BlockOverdueFindings BlockerKind = "overdue_findings"
	// BlockRetest is for findings of either kind that the team reports as fixed.
	BlockRetest BlockerKind = "retest"
)

// IsTestFindings reports whether test findings make the blocker.
func (b Blocker) IsTestFindings() bool {
	return b.Kind == BlockTestFindings || b.Kind == BlockOverdueFindings || b.Kind == BlockRetest
}

// A TestCount is a number of findings, and when the first of them came to be counted.
type TestCount struct {
	Count int
	Since time.Time
}

// Add counts more findings.
func (c *TestCount) Add(count int, since time.Time) {
	if c.Count == 0 || since.Before(c.Since) {
		c.Since = since
	}
	c.Count += count
}

// checkTestFindings gives only counts, since findings are restricted and blockers are not.
// The findings belong to the version, so cancelling its assessment does not clear them.
func (e *evaluation) checkTestFindings(tallies TestTallies) {
	rule := e.policy.Tests
	var blocking, overdue, retest TestCount
	for _, t := range tallies {
		state := t.StateAt(e.now)
		isOverdue := rule.IsOverdue(t.Severity, t.FoundOn, e.now)
		since := latest(t.ChangedAt, t.Until)
		switch {
		case !state.IsOpen(), !isOverdue && !rule.Blocks(t.Severity):
		case state == FindingReportedFixed:
			retest.Add(t.Count, since)
		case isOverdue:
			overdue.Add(t.Count, latest(since, rule.overdueFrom(t.Severity, t.FoundOn)))
		default:
			blocking.Add(t.Count, since)
		}
	}

	e.blockOnTests(BlockTestFindings, Team, blocking, "blocking test finding", "blocking test findings")
	e.blockOnTests(BlockOverdueFindings, Team, overdue, "overdue test finding", "overdue test findings")
	e.blockOnTests(BlockRetest, Security, retest, "test finding awaits a retest", "test findings await a retest")
}

func (e *evaluation) blockOnTests(kind BlockerKind, waitingOn Party, found TestCount, one, many string) {
	if found.Count == 0 {
		return
	}
	words := many
	if found.Count == 1 {
		words = one
	}
	e.verdict.Blockers = append(e.verdict.Blockers, Blocker{
		Kind:      kind,
		About:     string(kind),
		Text:      fmt.Sprint(found.Count, " ", words),
		WaitingOn: waitingOn,
		Since:     found.Since,
		Rules:     findingRules,
	})
}
