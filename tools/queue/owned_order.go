package queue

import (
	"cmp"
	"slices"

	"prodsec/rules"
)

// urgency ranks a product by what its team owes. The lowest comes first.
type urgency int

const (
	owesOnLiveVersion urgency = iota
	owesInAssessment
	owesBeforeAssessment
	owesNothing
)

func (o Owned) urgency() urgency {
	owesOnEarlier := slices.ContainsFunc(o.earlierLive(), func(v SignedVersion) bool { return len(v.Owes) > 0 })
	switch {
	case o.owedCount() == 0:
		return owesNothing
	case o.Status == rules.StatusComplete, owesOnEarlier:
		return owesOnLiveVersion
	case o.AssessmentID != "" && o.Status.Open():
		return owesInAssessment
	default:
		return owesBeforeAssessment
	}
}

// mostUrgentFirst puts what customers run first, then open assessments by their target dates, and then the rest.
// Among equals, the product on which the most is owed comes first.
func mostUrgentFirst(a, b Owned) int {
	target := func(o Owned) string {
		if !o.Status.Open() || o.TargetDate == "" {
			return "later" // sorts after every date
		}
		return o.TargetDate
	}
	return cmp.Or(
		cmp.Compare(a.urgency(), b.urgency()),
		cmp.Compare(target(a), target(b)),
		cmp.Compare(b.owedCount(), a.owedCount()))
}
