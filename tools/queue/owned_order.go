package queue

import (
	"cmp"
	"slices"

	"prodsec/rules"
	"prodsec/tools"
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

// A rank is what gives a product its place among its owner's.
type rank struct {
	urgency urgency
	// targetDate is empty unless the product has an open assessment with one.
	targetDate string
	owed       int
}

func (o Owned) rank() rank {
	r := rank{urgency: o.urgency(), owed: o.owedCount()}
	if o.Status.Open() {
		r.targetDate = o.TargetDate
	}
	return r
}

// mostUrgentFirst puts what customers run first, then open assessments by their target dates, and then the rest.
// Among equals, the product on which the most is owed comes first.
func mostUrgentFirst(a, b rank) int {
	const later = "later" // sorts after every date
	return cmp.Or(
		cmp.Compare(a.urgency, b.urgency),
		cmp.Compare(cmp.Or(a.targetDate, later), cmp.Or(b.targetDate, later)),
		cmp.Compare(b.owed, a.owed))
}

// mostUrgentOf returns the first few of the products, by their ranks in the index. Equals keep their order.
func mostUrgentOf(c *tools.Context, ids []string, count int) ([]string, error) {
	type ranked struct {
		rank
		position int
	}
	positions := make(map[string]int, len(ids))
	for i, id := range ids {
		positions[id] = i
	}
	all := make([]ranked, 0, len(ids))
	err := ranks.Each(c, func(productID string, entries []rank) {
		if position, isWanted := positions[productID]; isWanted {
			all = append(all, ranked{rank: entries[0], position: position})
		}
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(all, func(a, b ranked) int {
		return cmp.Or(mostUrgentFirst(a.rank, b.rank), a.position-b.position)
	})
	return tools.Convert(all[:min(len(all), count)], func(r ranked) string { return ids[r.position] }), nil
}
