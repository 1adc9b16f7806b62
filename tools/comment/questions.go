package comment

import (
	"cmp"
	_ "embed"
	"strings"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/add_comment.txt
	addExamples string
	//go:embed examples/list_comments.txt
	listExamples string
	//go:embed examples/close_question.txt
	closeExamples string
)

var (
	addQuestions   = []tools.Question{{Topic: "send a question", Examples: addExamples, Form: "comment", Fill: fillAdd}}
	listQuestions  = []tools.Question{{Topic: "the conversation", Examples: listExamples, Fill: fillList}}
	closeQuestions = []tools.Question{{Topic: "close a question", Examples: closeExamples, Form: "close_question"}}
)

func fillAdd(q *question.Question) any {
	requirement := q.TakeRequirement().Name
	evidence, _ := q.TakeIf(func(v question.Value) bool {
		return v.Kind == question.Document && strings.HasPrefix(strings.ToUpper(v.Name), evidencePrefix)
	})
	return card.Args{"about": cmp.Or(q.Take(question.Finding).Name, evidence.Name, requirement)}
}

// fillList covers who waits and what is unanswered, since the card says that of each conversation.
func fillList(q *question.Question) any {
	q.CoverStates(question.Open, question.Unanswered, question.OnTeam, question.OnSecurity)
	return card.Args{}
}
