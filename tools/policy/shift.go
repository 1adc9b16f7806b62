package policy

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// A Shift is how one verdict differs from another.
type Shift struct {
	WasReady bool `json:"was_ready"`
	Ready    bool `json:"ready"`
	// CouldSignOff and CanSignOff are true when nothing blocks a sign-off, before and after.
	CouldSignOff bool `json:"could_sign_off"`
	CanSignOff   bool `json:"can_sign_off"`
	// A requirement whose terms change is in both Added and Removed.
	Added   []Need `json:"added"`
	Removed []Need `json:"removed"`
	// Asked are the unanswered questions that begin to block.
	Asked []rules.Question `json:"asked"`
	// NewBlockers and ClearedBlockers hold the blockers' texts.
	NewBlockers     []string `json:"new_blockers"`
	ClearedBlockers []string `json:"cleared_blockers"`
}

func (s Shift) changesVerdict() bool { return s.WasReady != s.Ready }

func (s Shift) isEmpty() bool {
	listed := len(s.Added) + len(s.Removed) + len(s.Asked) + len(s.NewBlockers) + len(s.ClearedBlockers)
	return listed == 0 && !s.changesVerdict() && s.CouldSignOff == s.CanSignOff
}

// A Need is a service or an evidence type that is required or recommended.
type Need struct {
	rules.Requirement
	Title    string `json:"title"`
	Advisory bool   `json:"advisory,omitempty"`
}

// describeTerms words how a requirement differs from a usual one. It returns "" if it does not.
func describeTerms(t rules.Terms, advisory bool) string {
	var parts []string
	if advisory {
		parts = append(parts, "recommended, not required")
	}
	if t.AtSignOff {
		parts = append(parts, "due at sign-off")
	}
	parts = append(parts, readiness.Cited(nil, t.Unwaivable))
	return card.Join(parts...)
}

// An evaluation is a verdict, with its requirements and blockers in the form in which they are compared.
type evaluation struct {
	rules.Verdict
	needs    []Need
	blockers []string
}

func evaluate(p *rules.Policy, f rules.Facts, now time.Time) evaluation {
	verdict := p.Evaluate(f, now)
	var needs []Need
	for _, s := range verdict.Services {
		needs = append(needs, Need{Requirement: s.Requirement, Title: s.Name})
	}
	for _, e := range verdict.Evidence {
		needs = append(needs, Need{Requirement: e.Requirement, Title: e.Title})
	}
	for _, a := range verdict.Advice {
		needs = append(needs, Need{Requirement: a.Requirement, Title: p.Title(a.Name), Advisory: true})
	}
	blockers := tools.Convert(verdict.Blockers, func(b rules.Blocker) string { return b.Text })
	return evaluation{Verdict: verdict, needs: needs, blockers: blockers}
}

func shiftBetween(before, after evaluation) Shift {
	return Shift{
		WasReady:        before.Ready,
		Ready:           after.Ready,
		CouldSignOff:    len(before.Outstanding()) == 0,
		CanSignOff:      len(after.Outstanding()) == 0,
		Added:           without(after.needs, before.needs, isSameNeed),
		Removed:         without(before.needs, after.needs, isSameNeed),
		Asked:           without(after.Unanswered, before.Unanswered, isSameQuestion),
		NewBlockers:     without(after.blockers, before.blockers, isSameText),
		ClearedBlockers: without(before.blockers, after.blockers, isSameText),
	}
}

// without returns the items that are not among the others. It never returns nil.
func without[T any](items, others []T, isSame func(a, b T) bool) []T {
	left := []T{}
	for _, item := range items {
		if !slices.ContainsFunc(others, func(other T) bool { return isSame(item, other) }) {
			left = append(left, item)
		}
	}
	return left
}

func isSameNeed(a, b Need) bool {
	return a.Name == b.Name && a.Terms == b.Terms && a.Advisory == b.Advisory
}

func isSameQuestion(a, b rules.Question) bool { return a.Field == b.Field }

func isSameText(a, b string) bool { return a == b }
