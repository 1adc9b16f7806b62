package readiness

import (
	"prodsec/tools"
	"prodsec/tools/question"
)

// CardQuestion declares a question that a product's card answers.
func CardQuestion(topic, examples string) tools.Question {
	fill := func(q *question.Question) any {
		CoverCard(q)
		return struct{}{}
	}
	return tools.Question{Topic: topic, Examples: examples, Group: tools.AboutProduct, Fill: fill}
}

// CoverCard takes the values that a product's card speaks to. It says how things stand now, whichever way the question
// was put. It says nothing of the past or of vulnerabilities. Only its details give the environment.
func CoverCard(q *question.Question) {
	q.Cover(
		question.Service,
		question.Evidence,
		question.Answer,
		question.Person,
		question.Type,
		question.Team,
		question.Severity, question.Number,
		question.Negation,
		question.Or,
	)
	q.CoverIf(func(v question.Value) bool {
		isPast := v.Last != "" && v.Last < q.Today && q.Says("was, were, as of, back")
		return v.Kind == question.Date && !isPast || v.Kind == question.State && !v.IsState(question.Vulnerable)
	})
}
