package findings

import (
	_ "embed"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/list_findings.txt
	listExamples string
	//go:embed examples/get_finding.txt
	getExamples string
	//go:embed examples/add_finding.txt
	addExamples string
	//go:embed examples/report_fixed.txt
	reportFixedExamples string
	//go:embed examples/decide_finding.txt
	decideExamples string
)

var (
	listQuestions = []tools.Question{{Topic: "test findings", Examples: listExamples, Fill: fillList}}
	getQuestions  = []tools.Question{
		{Topic: "the finding", Examples: getExamples, Fill: fillGet},
		// A decision holds for what the reviewer was shown, so asking for one gives the card with its button.
		{Topic: "decide on the finding", Examples: decideExamples, Fill: fillGet},
	}
	reportFixedQuestions = []tools.Question{
		{Topic: "ask for a retest", Examples: reportFixedExamples, Form: "report_fixed", Fill: fillGet},
	}
	addQuestions = []tools.Question{{Topic: "add a finding", Examples: addExamples, Form: "finding", Fill: fillAdd}}
)

func fillList(q *question.Question) any {
	var f Filter
	f.Severity = rules.Severity(q.Take(question.Severity).Name)
	if service := q.Take(question.Service).Name; service != question.Any {
		f.Service = service
	}
	f.Label = q.TakeLabels()
	f.Overdue = q.HasState(question.Overdue)

	switch {
	case q.Has(question.Negation): // it is left, so there is no answer
	case q.HasState(question.Accepted):
		f.State = "accepted"
	case q.Says("false positive, false positives"):
		f.State = "false_positive"
	case q.Says("retest, reported fixed, reported as fixed"):
		f.State = "reported_fixed"
	case q.Says("fixed, closed, resolved"):
		f.State = "fixed"
	}
	// The card has the open ones by default, each with its date, and says which of them block.
	q.CoverStates(question.Overdue, question.Accepted, question.Open, question.Missing, question.Blocked, question.Due)
	return f
}

func fillGet(q *question.Question) any {
	id := q.Take(question.Finding).Name
	q.CoverIf(func(v question.Value) bool { return v.Kind != question.Finding })
	return card.Args{"finding_id": id}
}

func fillAdd(q *question.Question) any {
	return card.Args{"service": q.TakeRequirement().Name, "severity": q.Take(question.Severity).Name}
}
