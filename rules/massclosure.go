package rules

import (
	"cmp"
	"slices"
)

// ClosedMost reports whether the run closed over half of its scope's open findings.
func (r TestRun) ClosedMost() bool { return r.Fixed*2 > r.OpenBefore }

// MassClosures returns what a reviewer should check before relying on the runs, which are oldest first. That is each
// run that closed most of its scope or lowered a severity, and the sum of a scope's runs that closed most of it in
// smaller steps. The same goes for a scope's critical findings, and for its high ones, which many lesser ones could
// hide. The worst and largest come first, so that small ones cannot push them off a card.
func MassClosures(runs []TestRun) []TestRun {
	ofAll := closuresIn(runs)
	var found []TestRun
	for _, severity := range []Severity{Critical, High} {
		narrowed := make([]TestRun, len(runs))
		for i, run := range runs {
			narrowed[i] = run.narrowedTo(severity)
		}
		for _, closure := range closuresIn(narrowed) { // a sum comes before its parts
			isTold := slices.ContainsFunc(ofAll, closure.isPartOf) || slices.ContainsFunc(found, closure.isPartOf)
			if !isTold {
				found = append(found, closure)
			}
		}
	}
	return append(found, ofAll...)
}

func (r TestRun) narrowedTo(severity Severity) TestRun {
	part := r.High
	if severity == Critical {
		part = r.Critical
	}
	r.Severity = severity
	r.OpenBefore, r.Fixed, r.Reopened = part.OpenBefore, part.Fixed, part.Reopened
	r.New, r.Lowered = 0, 0
	return r
}

// isPartOf reports whether a wider closure already tells of r.
func (r TestRun) isPartOf(all TestRun) bool {
	isSameScope := r.Service == all.Service && r.Tool == all.Tool && r.Scope == all.Scope
	coversSeverity := all.Severity == "" || all.Severity == r.Severity
	isSameRun := r.Number == all.Number && r.Runs == 0
	isInSum := all.Runs > 0 && r.Number <= all.Number
	return isSameScope && coversSeverity && all.ClosedMost() && (isSameRun || isInSum)
}

func closuresIn(runs []TestRun) []TestRun {
	type scopeKey struct{ service, tool, scope string }
	var found []TestRun
	scopes := map[scopeKey]*closedInScope{}
	for _, run := range runs {
		if run.ClosedMost() || run.Lowered > 0 {
			found = append(found, run)
		}
		key := scopeKey{run.Service, run.Tool, run.Scope}
		if scopes[key] == nil {
			scopes[key] = &closedInScope{}
		}
		scopes[key].add(run)
	}
	for _, scope := range scopes {
		if scope.sum.Runs > 0 && scope.closed*2 > scope.sum.OpenBefore {
			found = append(found, scope.sum)
		}
	}

	slices.SortFunc(found, func(a, b TestRun) int {
		return cmp.Or(b.Fixed+b.Lowered-a.Fixed-a.Lowered, b.Number-a.Number, b.Runs-a.Runs)
	})
	return found
}

// closedInScope follows the runs of one service, tool and scope, through all versions.
type closedInScope struct {
	// closed leaves out the findings that came back.
	closed, runs int
	hasSmallStep bool
	// sum is as of the last run after which most were closed.
	sum TestRun
}

func (s *closedInScope) add(run TestRun) {
	all := s.closed + run.OpenBefore
	s.closed = max(0, s.closed-run.Reopened) + run.Fixed
	if run.Fixed == 0 {
		return
	}
	s.runs++
	s.hasSmallStep = s.hasSmallStep || !run.ClosedMost()
	if !s.hasSmallStep || s.closed*2 <= all {
		return
	}
	s.sum = run
	s.sum.Runs, s.sum.OpenBefore, s.sum.Fixed = s.runs, all, s.closed
	s.sum.New, s.sum.Reopened, s.sum.Lowered = 0, 0, 0
}
