package report

import (
	_ "embed"
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
	"prodsec/tools/readiness"
)

// BlockerQuery is the arguments of list_blockers.
type BlockerQuery struct {
	portfolio.Filter
	tools.Paging
}

// A BlockerList is a page of the portfolio's blockers, oldest first.
type BlockerList struct {
	tools.Paged
	WaitingOn  rules.Party        `json:"waiting_on,omitempty"`
	Blockers   []PortfolioBlocker `json:"blockers"`
	Unassessed Unassessed         `json:"unassessed"`
	tools.Basis
}

var listBlockers = tools.Define(tools.Tool[BlockerQuery, BlockerList]{
	Name:        "list_blockers",
	Description: "The blockers of all open assessments, oldest first, and the products that have no assessment.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         list,
	Card:        listCard,
	Cues:        listCues,
	Commands:    []tools.Command{{Name: "/blockers"}},
	Resource:    "prodsec://blockers",
})

var listCues = tools.Cues{
	Topic:    "all blockers",
	Examples: listExamples,
	Core:     true,
	Sure: "blocker, roadblock, blocked, blocking, stuck, stalled, waiting on security => waiting_on=security, " +
		"waiting on ... teams => waiting_on=team, jammed, held up, holding ... up, on fire",
	Likely: "digest, attention, bottleneck",
}

//go:embed examples/list_blockers.txt
var listExamples string

func list(c *tools.Context, in BlockerQuery) (BlockerList, error) {
	blockers, err := allBlockers(c)
	if err != nil {
		return BlockerList{}, err
	}
	unassessed, err := findUnassessed(c)
	if err != nil {
		return BlockerList{}, err
	}
	if in.WaitingOn != "" {
		blockers = slices.DeleteFunc(blockers, func(b PortfolioBlocker) bool { return b.WaitingOn != in.WaitingOn })
	}
	return BlockerList{
		Paged:      tools.Paged{Total: len(blockers), Offset: in.Offset},
		WaitingOn:  in.WaitingOn,
		Blockers:   tools.PageOf(blockers, in.Page()),
		Unassessed: unassessed,
		Basis:      tools.BasisOf(c),
	}, nil
}

func listCard(l card.Layout, r BlockerList) card.Card {
	c := card.Card{Title: card.Count(r.Total, "blocker") + " in open assessments", Footer: tools.Footer(l, r.Basis)}
	page := make([]DigestBlocker, len(r.Blockers))
	for i, b := range r.Blockers {
		page[i].PortfolioBlocker = b
	}
	for _, party := range readiness.Parties {
		groups, _ := groupByAssessment(page, party)
		var sections []card.Section
		for _, group := range groups {
			sections = append(sections, assessmentSection(group, r.AsOf))
		}
		c.AddGroups(partyHeading(party), sections...)
	}
	addUnassessed(&c, r.Unassessed)
	tools.Paginate(&c, r.Paged, len(page), "list_blockers", BlockerQuery{Filter: portfolio.Filter{WaitingOn: r.WaitingOn}})
	return c
}
