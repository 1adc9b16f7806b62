package controls

import (
	_ "embed" // for the examples
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// GapQuery is the arguments of list_gaps.
type GapQuery struct {
	Framework string `json:"framework,omitempty" jsonschema:"Part of its name, such as NIST"`
	tools.Paging
}

// Gaps are the controls that are not known to be in place, the widest gap first.
type Gaps struct {
	tools.Paged
	Framework string `json:"framework,omitempty"`
	// ByStatus counts all of the framework's controls.
	ByStatus map[rules.ControlStatus]int `json:"by_status"`
	Controls []rules.Control             `json:"controls"`
}

var listGaps = tools.Define(tools.Tool[GapQuery, Gaps]{
	Name:        "list_gaps",
	Description: "The security controls that are not implemented, partly implemented or not yet assessed.",
	Class:       tools.Read,
	Needs:       tools.Reviewer,
	Run:         findGaps,
	Card:        gapsCard,
	Help:        []tools.Help{{Ask: "gaps", Gives: "for reviewers: the controls that are not in place"}},
	Questions:   gapQuestions,
})

func findGaps(c *tools.Context, in GapQuery) (Gaps, error) {
	all, err := loadInventory(c)
	if err != nil {
		return Gaps{}, err
	}

	byStatus := map[rules.ControlStatus]int{}
	var gaps []rules.Control
	for _, control := range all {
		if !namesFramework(in.Framework, control.Framework) {
			continue
		}
		byStatus[control.Status]++
		if control.IsGap() {
			gaps = append(gaps, brief(control))
		}
	}
	if len(byStatus) == 0 {
		const format = "No control is of a framework “%s”; there are %s."
		return Gaps{}, tools.BadArgument("framework", format, in.Framework, strings.Join(all.frameworks(), ", "))
	}

	slices.SortStableFunc(gaps, func(a, b rules.Control) int {
		return slices.Index(rules.ControlStatuses, a.Status) - slices.Index(rules.ControlStatuses, b.Status)
	})
	return Gaps{
		Paged:     tools.Paged{Total: len(gaps), Offset: in.Offset},
		Framework: in.Framework,
		ByStatus:  byStatus,
		Controls:  tools.PageOf(gaps, in.Page()),
	}, nil
}

var dropSeparators = strings.NewReplacer(" ", "", "-", "")

// frameworkKey makes "SOC 2" and "soc2" the same.
func frameworkKey(name string) string { return dropSeparators.Replace(rules.Fold(name)) }

// namesFramework reports whether typed is a part of a framework's name.
func namesFramework(typed, name string) bool {
	return strings.Contains(frameworkKey(name), frameworkKey(typed))
}

// frameworks returns the names of the frameworks, sorted.
func (all inventory) frameworks() []string {
	names := tools.Convert(all, func(c store.StoredControl) string { return c.Framework })
	slices.Sort(names)
	return slices.Compact(names)
}

func gapsCard(_ card.Layout, r Gaps) card.Card {
	c := card.Card{Title: card.Join(card.Count(r.Total, "gap")+" in the controls", r.Framework)}
	c.Add("", statusCounts(r.ByStatus))
	c.Add("", card.Lines(r.Controls, controlLine)...)
	tools.Paginate(&c, r.Paged, len(r.Controls), "list_gaps", GapQuery{Framework: r.Framework})
	return c
}

func statusCounts(byStatus map[rules.ControlStatus]int) card.Line {
	var counts []string
	for _, status := range rules.ControlStatuses {
		counts = append(counts, card.Number(byStatus[status])+" "+card.Words(status))
	}
	return card.PlainLine(card.Join(counts...))
}
