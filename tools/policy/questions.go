package policy

import (
	_ "embed"
	"strings"

	"prodsec/tools"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/explain_policy.txt
	explainExamples string
	//go:embed examples/preview_requirements.txt
	previewExamples string
)

var (
	explainQuestions = []tools.Question{{Topic: "the policy", Examples: explainExamples, Fill: fillExplain}}
	previewQuestions = []tools.Question{
		{Topic: "what a change would need", Examples: previewExamples, Fill: fillPreview},
	}
)

// fillExplain covers whatever a rule can speak of, since every rule is shown.
func fillExplain(q *question.Question) any {
	q.Cover(question.Service, question.Evidence, question.Answer, question.Type, question.State, question.Negation,
		question.Or)
	return struct{}{}
}

var supposing = strings.Fields(`if would suppose supposing say imagine assume assuming hypothetically preview simulate
	add adds added adding drop drops dropped dropping remove removes removed removing without thinking considering
	planning plan impact when once will might`)

func fillPreview(q *question.Question) any {
	if !q.Says(supposing...) {
		return WhatIf{} // which leaves the answers, so that another tool takes them
	}
	in := WhatIf{Answers: q.TakeAnswers()}
	if len(in.Answers) == 0 {
		_, removes := q.TakeEither(question.Negation)
		in.Add = strings.Join(q.TakeTopic(question.Type), ", ")
		if removes {
			in.Add, in.Remove = "", in.Add
		}
	}
	q.Cover(question.Service, question.Evidence, question.State, question.Date, question.Or)
	return in
}
