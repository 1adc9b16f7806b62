package controls

import (
	_ "embed"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/list_gaps.txt
	gapExamples string
	//go:embed examples/search_controls.txt
	searchExamples string
	//go:embed examples/list_controls.txt
	listExamples string
	//go:embed examples/get_control.txt
	getExamples string
	//go:embed examples/update_control.txt
	updateExamples string
)

var (
	listQuestions = []tools.Question{
		{Topic: "controls", Examples: listExamples, Group: tools.ListsOfControls, Fill: fillList},
	}
	gapQuestions = []tools.Question{
		{Topic: "gaps in the controls", Examples: gapExamples, Group: tools.ListsOfControls, Fill: fillGaps},
	}
	searchQuestions = []tools.Question{{
		Topic:    "search the controls",
		Examples: searchExamples,
		Group:    tools.ListsOfControls,
		Searches: true,
		Fill:     fillSearch,
	}}
	getQuestions    = []tools.Question{{Topic: "the control", Examples: getExamples, Fill: fillGet}}
	updateQuestions = []tools.Question{
		{Topic: "change the control", Examples: updateExamples, Form: "control", Fill: fillUpdate},
	}
)

// takeStatus returns the status that a question speaks of, and whether it means all the others.
func takeStatus(q *question.Question) (status rules.ControlStatus, negated bool) {
	v, _ := q.TakeState(question.Implemented, question.Complete, question.Partial, question.Assessed, question.Gap,
		question.Missing)
	switch v.Name {
	case question.Implemented, question.Complete:
		return rules.Implemented, v.Negated
	case question.Gap, question.Missing:
		return rules.Implemented, !v.Negated
	case question.Partial:
		return rules.Partial, v.Negated
	case question.Assessed:
		return rules.NotAssessed, !v.Negated
	default:
		return "", false
	}
}

// takeExactStatus reads "not implemented" as the status of that name, and not as every status but one.
func takeExactStatus(q *question.Question) rules.ControlStatus {
	status, negated := takeStatus(q)
	switch {
	case !negated:
		return status
	case status == rules.Implemented:
		return rules.NotImplemented
	default:
		return ""
	}
}

func fillList(q *question.Question) any {
	var (
		f   Filter
		not question.Not
	)
	f.Framework = not.Take(q, "framework", question.Framework)
	f.Family = not.Take(q, "family", question.Family)
	f.Owner = not.Take(q, "owner", question.Team)
	if f.Owner == "" {
		f.Owner = not.Take(q, "owner", question.Person)
	}

	status, negated := takeStatus(q)
	f.Status = status
	if negated && status == rules.Implemented && q.Says("marked, status, at all") {
		f.Status = rules.NotImplemented
	} else {
		not.Set("status", question.Value{Negated: negated})
	}

	if !slices.ContainsFunc(q.Strange(), func(run question.Value) bool { return !isTopic(q, run) }) {
		f.Query = strings.Join(q.TakeTopic(question.Service, question.Evidence, question.Answer), " ")
	}
	f.Not = not
	return f
}

// isTopic reports whether words stand where a topic would, as in "logging controls" and "controls about logging".
func isTopic(q *question.Question, run question.Value) bool {
	leads := []string{"about", "on", "around", "for", "to", "with", "regarding", "concerning", "cover", "covering"}
	follows := []string{"control", "controls", "safeguards", "related", "gaps", "ones"}
	return slices.Contains(leads, q.WordAt(run.From-1).Text) || slices.Contains(leads, q.WordAt(run.From).Text) ||
		slices.Contains(follows, q.WordAt(run.To).Text) || slices.Contains(follows, q.WordAt(run.To+1).Text)
}

func fillGaps(q *question.Question) any {
	q.CoverIf(func(v question.Value) bool {
		isGap := v.IsState(question.Gap, question.Missing, question.Open, question.Failed) && !v.Negated
		return isGap || v.IsState(question.Implemented, question.Complete) && v.Negated
	})
	in := GapQuery{Framework: q.Take(question.Framework).Name}
	if strange := q.Strange(); len(q.Words) <= 3 && len(strange) == 1 &&
		strange[0].Typed == strings.ToUpper(strange[0].Typed) {
		in.Framework = strings.Join(q.TakeTopic(), " ") // as in "PCI gaps", which the tool can refuse by name
	}
	return in
}

// fillSearch leaves a question that has a filter to list_controls. A search would rank by it, and not apply it.
func fillSearch(q *question.Question) any {
	hasStatus := slices.ContainsFunc(q.Values, func(v question.Value) bool {
		return v.IsState(question.Implemented, question.Partial, question.Assessed)
	})
	if hasStatus || q.Has(question.Framework, question.Family, question.Team, question.Control) {
		return Query{Query: q.Text}
	}
	return Query{Query: q.TakeText()}
}

func fillGet(q *question.Question) any {
	q.Cover(question.State, question.Team, question.Person, question.Framework, question.Service, question.Evidence,
		question.Negation, question.Or)
	return Ref{ControlID: q.Take(question.Control).Name}
}

func fillUpdate(q *question.Question) any {
	return card.Args{
		"control_id": q.Take(question.Control).Name,
		"status":     string(takeExactStatus(q)),
		"owner":      q.Take(question.Team).Name,
	}
}
