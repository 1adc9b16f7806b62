package evidence

import (
	_ "embed"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
	"prodsec/tools/readiness"
)

// A model wrote the examples.
var (
	//go:embed examples/approval.txt
	approvalExamples string
	//go:embed examples/get_evidence_status.txt
	statusExamples string
	//go:embed examples/submit_evidence.txt
	submitExamples string
	//go:embed examples/carry_evidence.txt
	carryExamples string
)

var (
	statusQuestions = []tools.Question{readiness.CardQuestion("evidence", statusExamples)}
	submitQuestions = []tools.Question{
		{Topic: "submit evidence", Examples: submitExamples, Form: "evidence", Fill: fillSubmit},
	}
	carryQuestions = []tools.Question{{Topic: "carry evidence over", Examples: carryExamples, Form: "carry_evidence"}}
	// approvalQuestions stand for every approval. All get one answer: that it takes a click.
	approvalQuestions = []tools.Question{{Topic: "an approval", Examples: approvalExamples}}
)

func fillSubmit(q *question.Question) any {
	named, _ := q.TakeIf(func(v question.Value) bool { return v.Kind == question.Evidence && v.Name != question.Any })
	return card.Args{"evidence_type": named.Name, "url": q.Take(question.URL).Name}
}
