package evidence

import (
	_ "embed"
	"strings"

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
	//go:embed examples/retract_evidence.txt
	retractExamples string
	//go:embed examples/retract_evidence_by_id.txt
	retractByIDExamples string
	//go:embed examples/check_evidence.txt
	checkExamples string
	//go:embed examples/check_evidence_by_id.txt
	checkByIDExamples string
)

var (
	statusQuestions = []tools.Question{readiness.CardQuestion("evidence", statusExamples)}
	submitQuestions = []tools.Question{
		{Topic: "submit evidence", Examples: submitExamples, Form: "evidence", Fill: fillSubmit},
	}
	carryQuestions   = []tools.Question{{Topic: "carry evidence over", Examples: carryExamples, Form: "carry_evidence"}}
	retractQuestions = []tools.Question{
		{Topic: "take back evidence", Examples: retractExamples, Form: "retract", Fill: fillRetract},
		{Topic: "take it back", Examples: retractByIDExamples, Form: "retract", Fill: fillRetract, NewProduct: true},
	}
	checkQuestions = []tools.Question{
		{
			Topic:     "check the evidence",
			Examples:  checkExamples + checkByIDExamples,
			Fill:      fillCheck,
			ProductOr: "evidence_id",
		},
	}
	// approvalQuestions stand for every approval. All get one answer: that it takes a click.
	approvalQuestions = []tools.Question{{Topic: "an approval", Examples: approvalExamples}}
)

// takeEvidence takes the id and the type by which a question names a submission.
func takeEvidence(q *question.Question) card.Args {
	isID := func(v question.Value) bool {
		return v.Kind == question.Document && strings.HasPrefix(strings.ToUpper(v.Name), "EVD-")
	}
	byID, _ := q.TakeIf(isID)
	byType, _ := q.TakeIf(func(v question.Value) bool { return v.Kind == question.Evidence && v.Name != question.Any })
	return card.Args{"evidence_id": strings.ToUpper(byID.Name), "evidence_type": byType.Name}
}

// fillCheck covers what is missing and what was accepted, since the card shows both.
func fillCheck(q *question.Question) any {
	named := takeEvidence(q)
	q.CoverIf(func(v question.Value) bool { return v.Kind == question.Evidence && v.Name == question.Any })
	q.CoverStates(question.Missing, question.Accepted, question.Submitted, question.Complete)
	return named
}

func fillRetract(q *question.Question) any {
	named := takeEvidence(q)
	// The form lists all that the asker has submitted and that awaits review.
	q.Cover(question.Evidence, question.Document, question.Date, question.Person)
	q.CoverStates(question.Submitted, question.Pending)
	return named
}

func fillSubmit(q *question.Question) any {
	named, _ := q.TakeIf(func(v question.Value) bool { return v.Kind == question.Evidence && v.Name != question.Any })
	return card.Args{"evidence_type": named.Name, "url": q.Take(question.URL).Name}
}
