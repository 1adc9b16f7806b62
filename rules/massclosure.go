package rules

import (
	"cmp"
	"slices"
)

// ClosedMost reports whether the run closed over half of its scope's open findings.
func (r TestRun) ClosedMost() bool { return r.Fixed*2 > r.OpenBefore }

// MassClosures returns what a reviewer should check before relying on the runs, which are oldest first. That is each
// run that closed most of its scope or lowered a severity, and the sum of a scope's runs that closed most of it in
// smaller steps. The largest come first, so that small ones cannot push them off a card.
func MassClosures(runs []TestRun) []TestRun {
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
