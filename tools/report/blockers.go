package report

import (
	"cmp"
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
	Channels []string `json:"channels,omitempty" jsonschema:"Products' own channels"`
	tools.Paging
}

// A BlockerList is a page of the portfolio's blockers, oldest first.
type BlockerList struct {
	portfolio.Filtered
	WaitingOn  rules.Party        `json:"waiting_on,omitempty"`
	Channels   []string           `json:"channels,omitempty"`
	Blockers   []PortfolioBlocker `json:"blockers"`
	Unassessed Unassessed         `json:"unassessed"`
	tools.Basis
}

// Listed implements [readiness.ListResult]. It has each product whose blockers are on the page, in the card's order.
func (l BlockerList) Listed() []readiness.Summary {
	listed := []readiness.Summary{}
	for _, party := range readiness.Parties {
		for _, group := range groupByAssessment(l.Blockers, party) {
			summary := group[0].Match.Summary
			if !slices.ContainsFunc(
				listed,
				func(s readiness.Summary) bool { return s.AssessmentID == summary.AssessmentID },
			) {
				listed = append(listed, summary)
			}
		}
	}
	return listed
}

var listBlockers = tools.Define(tools.Tool[BlockerQuery, BlockerList]{
	Name:        "list_blockers",
	Description: "The blockers of open assessments that meet all the given filters, oldest first.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         list,
	Card:        listCard,
	Commands:    []tools.Command{{Name: "/blockers"}},
	Resource:    "prodsec://blockers",
	Questions:   listQuestions,
})

func list(c *tools.Context, in BlockerQuery) (BlockerList, error) {
	selector, err := portfolio.NewBlockerSelector(c, in.Filter)
	if err != nil {
		return BlockerList{}, err
	}
	blockers, filtered, err := findBlockers(c, selector, in.Channels, in.Page())
	if err != nil {
		return BlockerList{}, err
	}
	unassessed := Unassessed{Names: []string{}}
	if len(in.Channels) == 0 {
		unassessed, err = findUnassessed(selector)
		if err != nil {
			return BlockerList{}, err
		}
	}
	return BlockerList{
		Filtered:   filtered,
		Channels:   in.Channels,
		WaitingOn:  in.WaitingOn,
		Blockers:   blockers,
		Unassessed: unassessed,
		Basis:      tools.BasisOf(c),
	}, nil
}

func listCard(l card.Layout, r BlockerList) card.Card {
	words := cmp.Or(r.Words, "in open assessments")
	if len(r.Channels) > 0 {
		words += ", for one channel's products"
	}
	c := card.NewList(r.Total, "blocker", words)
	c.Footer = tools.Footer(l, r.Basis)
	for _, party := range readiness.Parties {
		var sections []card.Section
		for _, group := range groupByAssessment(r.Blockers, party) {
			match := group[0].Match
			details := append([]string{match.Stage.Words()}, match.Details...)
			sections = append(sections, assessmentSection(group, r.AsOf, details...))
		}
		c.AddGroups(partyHeading(party), sections...)
	}
	c.Add("", unassessedLines(r.Unassessed, len(r.Unassessed.Names))...)
	r.AddUndecided(&c, "product")
	tools.Paginate(&c, r.Paged, len(r.Blockers), "list_blockers", BlockerQuery{Filter: r.Repeat, Channels: r.Channels})
	return c
}
