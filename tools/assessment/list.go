package assessment

import (
	_ "embed"
	"fmt"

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
	tools.Paged
	Status      rules.Status        `json:"status,omitempty"`
	Assessments []readiness.Summary `json:"assessments"`
}

// Listed implements [readiness.ListResult].
func (l List) Listed() []readiness.Summary { return l.Assessments }

var listAssessments = tools.Define(tools.Tool[Query, List]{
	Name:        "list_assessments",
	Description: "The assessments of all products, open ones first, with the status and progress of each.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         list,
	Card:        listCard,
	Cues: tools.Cues{
		Topic:    "all assessments",
		Examples: listExamples,
		Sure:     "assessments, asm ids, asm numbers, reviews ... open, open reviews, in flight, reviews ... progress",
		Likely:   "reviews, ongoing, underway",
	},
	Help: []tools.Help{{Ask: "assessments", Gives: "all assessments"}},
})

//go:embed examples/list_assessments.txt
var listExamples string

func list(c *tools.Context, in Query) (List, error) {
	page, total, err := c.Assessments(in.Status, in.Page())
	if err != nil {
		return List{}, err
	}
	return List{
		Paged:       tools.Paged{Total: total, Offset: in.Offset},
		Status:      in.Status,
		Assessments: readiness.Summaries(c, page),
	}, nil
}

func listCard(_ card.Layout, r List) card.Card {
	c := card.Card{Title: card.Join(card.Count(r.Total, "assessment"), card.Words(r.Status))}
	c.Add("", card.Lines(r.Assessments, listLine)...)
	tools.Paginate(&c, r.Paged, len(r.Assessments), "list_assessments", Query{Filter: portfolio.Filter{Status: r.Status}})
	return c
}

func listLine(s readiness.Summary) card.Line {
	var progress string
	if s.Progress != nil {
		progress = fmt.Sprintf("%d%% done", *s.Progress)
	}
	return readiness.DrawSummary(s, s.AssessmentID, card.Words(s.Status), progress)
}
