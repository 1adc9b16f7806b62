package assessment

import (
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
	"prodsec/tools/readiness"
)

// Query is the arguments of list_assessments.
type Query struct {
	portfolio.Filter
	tools.Paging
}

// A List is a page of assessments: open ones first, then the newest.
type List struct {
	portfolio.Filtered
	Status      rules.Status      `json:"status,omitempty"`
	Assessments []portfolio.Match `json:"assessments"`
}

// Listed implements [readiness.ListResult].
func (l List) Listed() []readiness.Summary { return portfolio.Summaries(l.Assessments) }

var listAssessments = tools.Define(tools.Tool[Query, List]{
	Name:        "list_assessments",
	Description: "List and count the assessments that meet all the given filters, with the progress of each.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         list,
	Card:        listCard,
	Help:        []tools.Help{{Ask: "assessments", Gives: "all assessments"}},
	Questions:   listQuestions,
})

func list(c *tools.Context, in Query) (List, error) {
	if in.Status == portfolio.None && !slices.Contains(in.Not, "status") {
		return List{}, tools.BadArgument(
			"status",
			"Every assessment has a status. Ask for the products that have none.",
		)
	}
	selector, err := portfolio.NewSelector(c, in.Filter)
	if err != nil {
		return List{}, err
	}
	assessments, filtered, err := selector.Page(portfolio.Assessments, in.Page())
	if err != nil {
		return List{}, err
	}
	return List{Filtered: filtered, Status: in.Status, Assessments: assessments}, nil
}

func listCard(_ card.Layout, r List) card.Card {
	c := card.NewList(r.Total, "assessment", r.Words)
	c.Add("", card.Lines(r.Assessments, listLine)...)
	r.AddUndecided(&c, "assessment")
	tools.Paginate(&c, r.Paged, len(r.Assessments), "list_assessments", Query{Filter: r.Repeat})
	return c
}

func listLine(m portfolio.Match) card.Line {
	var progress string
	if m.Progress != nil {
		progress = fmt.Sprintf("%d%% done", *m.Progress)
	}
	return m.Draw(m.AssessmentID, card.Words(m.Status), progress)
}
