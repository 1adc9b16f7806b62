package waiver

import (
	_ "embed"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/request_waiver.txt
	requestExamples string
)

var requestQuestions = []tools.Question{
	{Topic: "request a waiver", Examples: requestExamples, Form: "waiver", Fill: fillRequest},
}

func fillRequest(q *question.Question) any {
	return card.Args{"requirement": q.TakeRequirement().Name, "expires": q.Take(question.Date).Last}
}
