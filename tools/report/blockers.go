package report

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// A PortfolioBlocker is a blocker together with the assessment that it is in.
type PortfolioBlocker struct {
	*tools.ProductVersion
	rules.Blocker
	SnoozedUntil time.Time `json:"snoozed_until,omitzero"`
	// Channel is the product's own.
	Channel string `json:"-"`
}

// Key identifies a blocker within its assessment. A requirement has at most one
// blocker, so one that changes its kind is not taken to have cleared.
func (b PortfolioBlocker) Key() string { return b.About }

// Snoozed reports whether digests leave the blocker out.
func (b PortfolioBlocker) Snoozed() bool { return !b.SnoozedUntil.IsZero() }

// Unassessed counts the products that have no assessment, and names the first few.
type Unassessed struct {
	Total int      `json:"total"`
	Names []string `json:"names"`
}

// BlockerQuery is the arguments of list_blockers.
type BlockerQuery struct {
	WaitingOn rules.Party `json:"waiting_on,omitempty" enum:"team,security" jsonschema:"Only what this side must act on"`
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
	Run:         runListBlockers,
	Card:        blockersCard,
	Commands:    []tools.Command{{Name: "/blockers"}},
	Resource:    "prodsec://blockers",
	Cues:        blockerListCues,
})

func runListBlockers(c *tools.Context, in BlockerQuery) (BlockerList, error) {
	s, err := survey(c)
	all := slices.DeleteFunc(s.Blockers, func(b PortfolioBlocker) bool { return in.WaitingOn != "" && b.WaitingOn != in.WaitingOn })
	return BlockerList{
		Paged: tools.Paged{Total: len(all), Offset: in.Offset}, WaitingOn: in.WaitingOn, Blockers: tools.Window(all, in.Page()),
		Unassessed: s.Unassessed, Basis: s.Basis,
	}, err
}

func blockersCard(l card.Layout, r BlockerList) card.Card {
	c := card.Card{Title: card.Count(r.Total, "blocker") + " in open assessments", Footer: tools.Footer(l, r.Basis)}
	page := make([]DigestBlocker, len(r.Blockers))
	for i, b := range r.Blockers {
		page[i].PortfolioBlocker = b
	}
	for _, party := range readiness.Parties {
		groups, total := groupByAssessment(page, party)
		sections, _ := blockerGroups(groups, total, r.AsOf)
		c.AddGroups(portfolioHeadings[party], sections...)
	}
	c.Add("", unassessed(r.Unassessed)...)
	tools.Paginate(&c, r.Paged, len(page), "list_blockers", BlockerQuery{WaitingOn: r.WaitingOn})
	return c
}
