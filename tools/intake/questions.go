package intake

import (
	_ "embed"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/clue"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/suggest_answers.txt
	suggestExamples string
	//go:embed examples/dismiss_contradiction.txt
	dismissExamples string
)

var (
	suggestQuestions = []tools.Question{
		{Topic: "suggested and contradicted answers", Examples: suggestExamples, Fill: fillSuggest},
	}
	dismissQuestions = []tools.Question{
		{Topic: "dismiss a contradiction", Examples: dismissExamples, Form: clue.DismissForm, Fill: fillDismiss},
	}
)

// fillSuggest covers the questions and the evidence, since the card speaks of all of them.
func fillSuggest(q *question.Question) any {
	q.Cover(question.Answer, question.Evidence, question.Negation)
	q.CoverStates(question.Open)
	return struct{}{}
}

func fillDismiss(q *question.Question) any {
	q.Cover(question.Evidence, question.Negation)
	return card.Args{"field": q.Take(question.Answer).Name}
}
