package report

import (
	"cmp"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

var summarizePortfolio = tools.Define(tools.Tool[readiness.PortfolioQuery, readiness.Portfolio]{
	Name:        "summarize_portfolio",
	Description: "Counts, ages and time to ready across all products, by state, owner, service or missing evidence.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         readiness.Summarize,
	Card:        portfolioCard,
	Prompts:     []tools.Prompt{weeklyReview},
	Cues:        portfolioCues,
	Help:        []tools.Help{{Ask: "portfolio", Gives: "counts and ages"}},
})

var weeklyReview = tools.Prompt{
	Name: "weekly_review", Description: "Review the portfolio for the week: where it stands, the oldest blockers, and what to do first.", AlsoReads: []string{"list_blockers", "list_assessments"},
	Task: "Write the security team's weekly review: where the portfolio stands, what has been blocked longest and on whom, which target dates are near or past, and the three things to do first. " +
		"If a list is shorter than its total, say so." + tools.PromptRules,
}

func portfolioCard(l card.Layout, r readiness.Portfolio) card.Card {
	c := card.Card{Title: "Portfolio by " + card.Words(r.GroupBy), Footer: tools.Footer(l, r.Basis)}
	c.Add("", readiness.DrawGroup(r.All, "All products"))
	heading := map[string]string{"service": "Testing still to do", "missing_evidence": "Evidence not yet accepted"}[r.GroupBy]
	c.Add(cmp.Or(heading, "By "+r.GroupBy), card.Lines(r.Groups, func(g readiness.Group) card.Line { return readiness.DrawGroup(g, g.Name) })...)
	tools.Paginate(&c, r.Paged, len(r.Groups), "summarize_portfolio", readiness.PortfolioQuery{GroupBy: r.GroupBy})
	for _, by := range []string{"state", "owner", "service", "missing_evidence"} {
		if by != r.GroupBy {
			c.Actions = append(c.Actions, card.Button("By "+card.Words(by), "summarize_portfolio", readiness.PortfolioQuery{GroupBy: by}))
		}
	}
	return c
}
