package response

import (
	_ "embed"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
	"prodsec/tools/scan"
)

// A model wrote the examples.
var (
	//go:embed examples/get_response.txt
	followExamples string
	//go:embed examples/tell_owners.txt
	tellExamples string
	//go:embed examples/answer_fix_request.txt
	answerExamples string
	//go:embed examples/set_fix_date.txt
	dateExamples string
)

var (
	followQuestions = []tools.Question{{Topic: "who has fixed it", Examples: followExamples, Fill: fillFollow}}
	tellQuestions   = []tools.Question{
		{Topic: "tell the owners", Examples: tellExamples, Form: scan.TellOwnersForm, Fill: fillTell},
	}
	answerQuestions = []tools.Question{{
		Topic:           "answer the reviewers",
		Examples:        answerExamples,
		Form:            answerFormName,
		Fill:            fillAnswer,
		ProductOptional: true,
	}}
	dateQuestions = []tools.Question{
		{
			Topic:           "change the fix date",
			Examples:        dateExamples,
			Form:            dateFormName,
			Fill:            fillTell,
			ProductOptional: true,
		},
	}
)

// fillAnswer leaves the answer itself to the owner, who picks it in the form.
func fillAnswer(q *question.Question) any {
	q.Cover(question.State, question.Negation, question.Date)
	vulnerability, _ := q.TakeEither(question.Vulnerability)
	return card.Args{"id": vulnerability.Name}
}

// fillFollow covers each state and its negation, since the card counts the products in all of them.
func fillFollow(q *question.Question) any {
	q.Cover(question.State, question.Negation)
	return card.Args{"id": q.Take(question.Vulnerability).Name}
}

func fillTell(q *question.Question) any {
	return card.Args{"id": q.Take(question.Vulnerability).Name, "due": q.Take(question.Date).Last}
}
