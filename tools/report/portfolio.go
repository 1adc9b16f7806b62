package report

import (
	"cmp"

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
	Prompts:     []tools.Prompt{weeklyReview},
	Cues:        portfolioCues,
	Help:        []tools.Help{{Ask: "portfolio", Gives: "counts and ages"}},
})

var weeklyReview = tools.Prompt{
	Name: "weekly_review", Description: "Review the portfolio for the week: where it stands, the oldest blockers, and what to do first.", AlsoReads: []string{"list_blockers", "list_assessments"},
	Task: "Write the security team's weekly review: where the portfolio stands, what has been blocked longest and on whom, which target dates are near or past, and the three things to do first. " +
		"If a list is shorter than its total, say so." + tools.PromptRules,
}

func portfolioCard(l card.Layout, r portfolio.Summary) card.Card {
	c := card.Card{Title: "Portfolio by " + card.Words(r.GroupBy), Footer: tools.Footer(l, r.Basis)}
	c.Add("", portfolio.DrawGroup(r.All, "All products"))
	heading := map[string]string{"service": "Testing still to do", "missing_evidence": "Evidence not yet accepted"}[r.GroupBy]
	c.Add(cmp.Or(heading, "By "+r.GroupBy), card.Lines(r.Groups, func(g portfolio.Group) card.Line { return portfolio.DrawGroup(g, g.Name) })...)
	tools.Paginate(&c, r.Paged, len(r.Groups), "summarize_portfolio", portfolio.Query{GroupBy: r.GroupBy})
	for _, by := range []string{"state", "owner", "service", "missing_evidence"} {
		if by != r.GroupBy {
			c.Actions = append(c.Actions, card.Button("By "+card.Words(by), "summarize_portfolio", portfolio.Query{GroupBy: by}))
		}
	}
	return c
}
