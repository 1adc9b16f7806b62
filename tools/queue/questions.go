package queue

import (
	"cmp"
	_ "embed"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/get_worklist.txt
	worklistExamples string
	//go:embed examples/assign_assessment.txt
	assignExamples string
	//go:embed examples/request_review.txt
	requestExamples string
	//go:embed examples/close_request.txt
	closeExamples string
)

var worklistQuestions = []tools.Question{{Topic: "your own work", Examples: worklistExamples, Fill: fillWorklist}}

var (
	assignQuestions = []tools.Question{
		{Topic: "assign the assessment", Examples: assignExamples, Form: "assign", Fill: fillAssign},
	}
	requestQuestions = []tools.Question{
		{Topic: "ask for a review or help", Examples: requestExamples, Form: "request_review", Fill: fillRequest},
	}
	closeQuestions = []tools.Question{
		{Topic: "answer the team's request", Examples: closeExamples, Form: "close_request"},
	}
)

// fillAssign takes the person after "to", or else the last one named: "hand it from Carol to Dana".
func fillAssign(q *question.Question) any {
	if q.Says("unassign, unclaim, release, back in the queue, back to the queue, back in the pool, off my") {
		q.Cover(question.Person)
		return card.Args{"to": portfolio.None}
	}
	var to question.Value
	for v := q.Take(question.Person); v.Kind != ""; v = q.Take(question.Person) {
		if to.Kind == "" || !q.WordAt(to.From-1).Is("to") {
			to = v
		}
	}
	isTaking := q.Says("i ll, i will, me, myself, claim, i am taking, i m taking, i take")
	if isTaking && (to.Kind == "" || !q.WordAt(to.From-1).Is("to")) {
		return card.Args{"to": portfolio.Me}
	}
	return card.Args{"to": cmp.Or(to.Detail, to.Name)}
}

func fillRequest(q *question.Question) any {
	q.CoverIf(func(v question.Value) bool { return v.Name == question.Any }) // "we have no evidence yet"
	if q.Says("help, advice, guidance, hand, stuck, lost, talk, assistance, support") {
		return card.Args{"kind": string(rules.RequestHelp)}
	}
	return card.Args{"kind": string(rules.RequestReview)}
}

// fillWorklist covers the words for work that is waiting. Its only filter is "mine".
func fillWorklist(q *question.Question) any {
	q.CoverIf(func(v question.Value) bool { return (v.Name == question.Me || v.Name == question.Any) && !v.Negated })
	q.CoverStates(question.Required, question.Missing, question.Pending, question.Open, question.Due,
		question.Submitted, question.Accepted, question.SignOffDue)
	if !q.Says("products, apps") {
		q.CoverStates(question.Blocked, question.Complete, question.Started, question.Rejected, question.SignedOff)
		q.CoverIf(func(v question.Value) bool { return v.Kind == question.Number && v.Name == "" })
	}
	q.CoverIf(func(v question.Value) bool { return v.Kind == question.Date && v.First <= q.Today && q.Today <= v.Last })
	return WorklistQuery{Mine: q.Says("i have taken, i ve taken, i took, i claimed, i am reviewing, am i reviewing")}
}
