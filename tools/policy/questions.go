package policy

import (
	_ "embed"
	"slices"
	"strings"

	"prodsec/rules"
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

const supposing = "if, would, suppose, supposing, say, imagine, assume, assuming, hypothetically, preview, simulate, " +
	"add, adds, added, adding, drop, drops, dropped, dropping, remove, removes, removed, removing, without, " +
	"thinking, considering, planning, plan, impact, when, once, will, might"

func fillPreview(q *question.Question) any {
	isRemoval := q.Says("out, off, stop, stopped, kill, killed, retire, retired, ditch, ditched, lose, lost, " +
		"away, disable, disabled, cut, sunset, deleted, scrapped")
	isNegated := slices.ContainsFunc(q.Values, func(v question.Value) bool { return v.Negated })
	if !q.Says(supposing) {
		return WhatIf{} // which leaves the answers, so that another tool takes them
	}
	in := WhatIf{Answers: q.TakeAnswers()}
	if isRemoval && !isNegated && !q.Says("add, added, adding, roll out, rolled out") {
		for field := range in.Answers {
			in.Answers[field] = rules.No
		}
	}
	if len(in.Answers) == 0 {
		_, removes := q.TakeEither(question.Negation)
		in.Add = strings.Join(q.TakeTopic(question.Type), ", ")
		if removes || isRemoval {
			in.Add, in.Remove = "", in.Add
		}
	}
	q.Cover(question.Service, question.Evidence, question.State, question.Date, question.Or)
	return in
}
