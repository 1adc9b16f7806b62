package policy

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
)

// A Shift is how one verdict differs from another.
type Shift struct {
	WasReady bool `json:"was_ready"`
	Ready    bool `json:"ready"`
	// CouldSignOff and CanSignOff say whether nothing stands in the way of a sign-off, before and after.
	CouldSignOff bool `json:"could_sign_off"`
	CanSignOff   bool `json:"can_sign_off"`
	// A requirement whose terms change is among both Added and Removed.
	Added   []Need `json:"added"`
	Removed []Need `json:"removed"`
	// Asked are the questions that come to block.
	Asked []rules.Question `json:"asked"`
	// NewBlockers and ClearedBlockers are their texts.
	NewBlockers     []string `json:"new_blockers"`
	ClearedBlockers []string `json:"cleared_blockers"`
}

// A Need is a required or recommended service or evidence type.
type Need struct {
	rules.Requirement
	Title    string `json:"title"`
	Advisory bool   `json:"advisory,omitempty"`
}

func (n Need) is(other Need) bool {
	return n.Name == other.Name && n.Terms == other.Terms && n.Advisory == other.Advisory
}

// An outlook is what one policy makes of some facts.
type outlook struct {
	rules.Verdict
	needs    []Need
	blockers []string
}

func outlookOf(c *tools.Context, p *rules.Policy, f rules.Facts) outlook {
	o := outlook{Verdict: p.Evaluate(f, c.Now)}
	for _, s := range o.Services {
		o.needs = append(o.needs, Need{Requirement: s.Requirement, Title: s.Name})
	}
	for _, e := range o.Evidence {
		o.needs = append(o.needs, Need{Requirement: e.Requirement, Title: e.Title})
	}
	for _, a := range o.Advice {
		o.needs = append(o.needs, Need{a.Requirement, p.Title(a.Name), true})
	}
	o.blockers = tools.Convert(o.Blockers, func(b rules.Blocker) string { return b.Text })
	return o
}

func shiftBetween(was, now outlook) Shift {
	equal := func(a, b string) bool { return a == b }
	return Shift{
		WasReady: was.Ready, Ready: now.Ready, CouldSignOff: len(was.Outstanding()) == 0, CanSignOff: len(now.Outstanding()) == 0,
		Added: without(now.needs, was.needs, Need.is), Removed: without(was.needs, now.needs, Need.is),
		Asked:       without(now.Unanswered, was.Unanswered, func(a, b rules.Question) bool { return a.Field == b.Field }),
		NewBlockers: without(now.blockers, was.blockers, equal), ClearedBlockers: without(was.blockers, now.blockers, equal),
	}
}

func without[T any](all, others []T, same func(a, b T) bool) []T {
	left := []T{}
	for _, item := range all {
		if !slices.ContainsFunc(others, func(other T) bool { return same(item, other) }) {
			left = append(left, item)
		}
	}
	return left
}

func (s Shift) isNone() bool {
	return s.WasReady == s.Ready && s.CouldSignOff == s.CanSignOff && len(s.Added)+len(s.Removed)+len(s.Asked)+len(s.NewBlockers)+len(s.ClearedBlockers) == 0
}
