package rules

import (
	"slices"
	"time"
)

// NextChange returns the first moment after now at which time alone could change v, which is the verdict on f at now.
// That also covers the state of f's evidence, waivers, triages and findings, and whether its tests can be carried.
// It is zero if there is no such moment.
func (p *Policy) NextChange(f Facts, v Verdict, now time.Time) time.Time {
	var next time.Time
	consider := func(deadline time.Time) {
		if deadline.After(now) && compareExpiry(deadline, next) < 0 {
			next = deadline
		}
	}

	// These blockers date from now, while what causes them is stamped with a later time.
	movesWithClock := func(b Blocker) bool {
		return (b.Kind == BlockFindings || b.Kind == BlockContradiction) && b.Since.Equal(now)
	}
	if slices.ContainsFunc(v.Blockers, movesWithClock) {
		consider(now.Add(time.Nanosecond))
	}
	for _, t := range f.Tests {
		consider(t.Until)
		consider(p.Tests.overdueFrom(t.Severity, t.FoundOn))
	}
	for _, t := range f.Triages {
		consider(t.Until)
	}
	if f.Assessment == nil {
		return next
	}
	for _, e := range f.Assessment.Evidence {
		consider(p.Expiry(e))
	}
	for _, w := range f.Assessment.Waivers {
		consider(w.ExpiresAt)
	}
	for _, s := range f.Assessment.Services {
		consider(p.carriedUntil(s))
		if s.Status == ServiceRunning {
			consider(p.stalledFrom(s))
		}
	}
	return next
}

// stalledFrom is the first moment at which a running service counts as stalled.
func (p *Policy) stalledFrom(s Service) time.Time {
	return s.Changed.At.Add(p.StalledAfter).Add(time.Nanosecond)
}

// carriedUntil is the first moment at which a completed test is too old to be carried.
func (p *Policy) carriedUntil(s Service) time.Time {
	return s.Changed.At.Add(time.Duration(p.CarryDays(s.Name)) * Day)
}

// overdueFrom is the end of the day of [TestRule.Due]. It is zero if there is none.
func (r TestRule) overdueFrom(s Severity, foundAt time.Time) time.Time {
	due := r.Due(s, foundAt)
	if due.IsZero() {
		return time.Time{}
	}
	return due.Add(Day)
}
