package report

import (
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
)

var summarizePortfolio = tools.Define(tools.Tool[portfolio.Query, portfolio.Summary]{
	Name:        "summarize_portfolio",
	Description: "Counts, ages and time to ready across all products, by state, owner, service or missing evidence.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         portfolio.Summarize,
	Card:        portfolioCard,
	Help:        []tools.Help{{Ask: "portfolio", Gives: "counts and ages"}},
	Prompts:     []tools.Prompt{weeklyReview},
	Questions:   portfolioQuestions,
})

var weeklyReview = tools.Prompt{
	Name:        "weekly_review",
	Description: "Review the portfolio for the week: where it stands, the oldest blockers, and what to do first.",
	AlsoReads:   []string{"list_blockers", "list_assessments"},
	Task: "Write the security team's weekly review: where the portfolio stands, what has been blocked longest and on " +
		"whom, which target dates are near or past, and the three things to do first. If a list is shorter than its " +
		"total, say so." + tools.PromptRules,
}

var groupings = []string{portfolio.ByState, portfolio.ByOwner, portfolio.ByService, portfolio.ByMissingEvidence}

func portfolioCard(l card.Layout, r portfolio.Summary) card.Card {
	var groups []card.Line
	for _, g := range r.Groups {
		groups = append(groups, portfolio.DrawGroup(g, g.Name))
	}

	c := card.Card{Title: "Portfolio by " + card.Words(r.GroupBy), Footer: tools.Footer(l, r.Basis)}
	c.Add("", portfolio.DrawGroup(r.All, card.Sentences("All products", r.Words)))
	c.Add(groupsHeading(r.GroupBy), groups...)
	again := portfolio.Query{GroupBy: r.GroupBy, Label: r.Label, Not: r.Not}
	tools.Paginate(&c, r.Paged, len(r.Groups), "summarize_portfolio", again)
	for _, by := range groupings {
		if by != r.GroupBy {
			again.GroupBy = by
			regroup := card.Button("By "+card.Words(by), "summarize_portfolio", again)
			c.Actions = append(c.Actions, regroup)
		}
	}
	c.Actions = append(c.Actions, card.FormButton("Report on a period", "report"))
	return c
}

func groupsHeading(groupBy string) string {
	switch groupBy {
	case portfolio.ByService:
		return "Testing still to do"
	case portfolio.ByMissingEvidence:
		return "Evidence not yet accepted"
	default:
		return "By " + groupBy
	}
}
