package queue

import (
	_ "embed"

	"prodsec/tools"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/get_worklist.txt
	worklistExamples string
)

var worklistQuestions = []tools.Question{{Topic: "your own work", Examples: worklistExamples, Fill: fillWorklist}}

// fillWorklist covers the words for work that is waiting. It takes no filter.
func fillWorklist(q *question.Question) any {
	q.CoverIf(func(v question.Value) bool { return (v.Name == question.Me || v.Name == question.Any) && !v.Negated })
	q.CoverStates(question.Required, question.Missing, question.Pending, question.Open, question.Due,
		question.Submitted, question.Accepted, question.SignOffDue)
	if !q.Says("products, apps") {
		q.CoverStates(question.Blocked, question.Complete, question.Started, question.Rejected, question.SignedOff)
		q.CoverIf(func(v question.Value) bool { return v.Kind == question.Number && v.Name == "" })
	}
	q.CoverIf(func(v question.Value) bool { return v.Kind == question.Date && v.First <= q.Today && q.Today <= v.Last })
	return struct{}{}
}
