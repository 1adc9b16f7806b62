package report

import (
	"cmp"
	_ "embed"
	"slices"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/list_blockers.txt
	listExamples string
	//go:embed examples/summarize_portfolio.txt
	portfolioExamples string
	//go:embed examples/snooze_blocker.txt
	snoozeExamples string
)

var (
	listQuestions = []tools.Question{
		{Topic: "blockers of all products", Examples: listExamples, Group: tools.ListsOfProducts, Fill: fillList},
	}
	portfolioQuestions = []tools.Question{
		{
			Topic:    "a summary of the portfolio",
			Examples: portfolioExamples,
			Group:    tools.ListsOfProducts,
			Fill:     fillSummary,
		},
	}
	snoozeQuestions = []tools.Question{
		{Topic: "snooze a blocker", Examples: snoozeExamples, Form: "snooze", Fill: fillSnooze},
	}
)

func fillList(q *question.Question) any {
	// "Who is missing an SBOM?" asks for products, and not for their blockers.
	states := q.All(question.State)
	isAboutBlockers := slices.ContainsFunc(states, func(v question.Value) bool {
		return v.IsState(question.Blocked, question.OnSecurity, question.OnTeam)
	})
	if len(q.Values) > 0 && !isAboutBlockers {
		return struct{}{}
	}

	q.CoverStates(question.Blocked, question.Open)
	q.CoverIf(func(v question.Value) bool { return v.Kind == question.Service && v.Name == question.Any && !v.Negated })
	hasOtherState := slices.ContainsFunc(q.Left(), func(v question.Value) bool {
		return v.Kind == question.State && !v.IsState(question.OnSecurity, question.OnTeam)
	})
	var about question.Value
	if !hasOtherState {
		about = q.Take(question.Evidence) // "the blockers about SBOMs"
	}
	// What has no blocker is in no list of blockers.
	if slices.ContainsFunc(q.Left(), func(v question.Value) bool { return v.IsState(question.Blocked) }) {
		return struct{}{}
	}
	filter := portfolio.FilterFrom(q)
	filter.Evidence = cmp.Or(filter.Evidence, about.Name)
	return filter
}

func fillSummary(q *question.Question) any {
	if q.Says("which products, what products, which apps, which ones, which teams, show all, list all") {
		return struct{}{} // a summary names no product, so its values are left to a list
	}
	isAny := func(kind question.Kind) func(question.Value) bool {
		return func(v question.Value) bool { return v.Kind == kind && v.Name == question.Any }
	}
	_, byEvidence := q.TakeIf(isAny(question.Evidence))
	_, byService := q.TakeIf(isAny(question.Service))
	q.CoverIf(isAny(question.Service))

	q.CoverIf(func(v question.Value) bool { return v.Kind == question.Number && q.WordAt(v.From).Is("most") })

	var in portfolio.Query
	switch {
	case q.Says("owner, owners, person, people, who") || q.Says("team, teams") && !byEvidence && !byService:
		in.GroupBy = portfolio.ByOwner
	case byEvidence || q.Says("documents, document"):
		in.GroupBy = portfolio.ByMissingEvidence
		q.CoverStates(question.Missing, question.Gap)
	case byService || q.Says("service, services"):
		in.GroupBy = portfolio.ByService
		q.CoverStates(question.Missing, question.Required, question.Pending)
	case q.Says("how many, count, number of") && !q.Says("days") && !q.Has(question.Or):
		return in // a count of the products in one state, or with one label, is a list's total
	default:
		q.Cover(question.Or) // the summary counts every state
		q.CoverIf(func(v question.Value) bool {
			return v.IsState(question.Ready, question.SignedOff, question.Open, question.Intake, question.Assessed)
		})
	}
	var not question.Not
	in.Label = not.TakeLabel(q)
	in.Not = not
	return in
}

func fillSnooze(q *question.Question) any {
	return card.Args{"about": q.TakeRequirement().Name, "until": q.Take(question.Date).Last}
}
