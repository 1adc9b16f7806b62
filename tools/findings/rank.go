package findings

import (
	"cmp"
	"slices"

	"prodsec/rules"
	"prodsec/tools"
)

// A ranked finding has what a list sorts by.
type ranked struct {
	*rules.TestFinding
	blocks bool
}

// rankByUrgency puts first what blocks, then what is worse, and then what is older.
func rankByUrgency(c *tools.Context, found []rules.TestFinding) []ranked {
	var blocking, others []ranked
	for i := range found {
		f := &found[i]
		if blocks(c, f) {
			blocking = append(blocking, ranked{TestFinding: f, blocks: true})
		} else {
			others = append(others, ranked{TestFinding: f})
		}
	}
	worseFirst := func(a, b ranked) int { return cmp.Or(b.Severity.Rank()-a.Severity.Rank(), a.Number-b.Number) }
	slices.SortFunc(blocking, worseFirst)
	slices.SortFunc(others, worseFirst)
	return append(blocking, others...)
}

// members are the findings of one group, oldest first.
type members []*rules.TestFinding

func (m members) seen(c *tools.Context) string {
	return seenOf(c, tools.Convert(m, func(f *rules.TestFinding) rules.TestFinding { return *f })...)
}

// groupByRule keeps the order of each group's first finding.
func groupByRule(c *tools.Context, all []ranked) []members {
	var groups []members
	positions := map[groupKey]int{}
	for _, r := range all {
		key := groupKeyOf(c, r.TestFinding)
		position, ok := positions[key]
		if !ok {
			position = len(groups)
			positions[key] = position
			groups = append(groups, nil)
		}
		groups[position] = append(groups[position], r.TestFinding)
	}
	return groups
}
