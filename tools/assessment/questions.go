package assessment

import (
	"cmp"
	_ "embed"
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/portfolio"
	"prodsec/tools/question"
	"prodsec/tools/readiness"
)

// A model wrote the examples.
var (
	//go:embed examples/get_blockers.txt
	blockersExamples string
	//go:embed examples/get_assessment.txt
	assessmentExamples string
	//go:embed examples/list_assessments.txt
	listExamples string
	//go:embed examples/list_assignments.txt
	assignmentExamples string
	//go:embed examples/check_assessment_readiness.txt
	readinessExamples string
	//go:embed examples/get_assessment_status.txt
	statusExamples string
	//go:embed examples/explain_requirements.txt
	whyExamples string
	//go:embed examples/create_assessment.txt
	createExamples string
	//go:embed examples/update_assessment_status.txt
	updateExamples string
)

var (
	readinessQuestions = []tools.Question{
		readiness.CardQuestion("readiness", readinessExamples),
		{Topic: "the rules that apply", Examples: whyExamples, Group: tools.AboutProduct, Fill: fillWhy},
	}
	assessmentQuestions = []tools.Question{readiness.CardQuestion("the assessment", assessmentExamples)}
	statusQuestions     = []tools.Question{readiness.CardQuestion("testing and progress", statusExamples)}
	blockersQuestions   = []tools.Question{readiness.CardQuestion("blockers", blockersExamples)}
	listQuestions       = []tools.Question{
		{Topic: "assessments", Examples: listExamples, Group: tools.ListsOfProducts, Fill: fillList},
		{
			Topic:    "who has which review",
			Examples: assignmentExamples,
			Group:    tools.ListsOfProducts,
			Fill:     fillAssignments,
		},
	}
	createQuestions = []tools.Question{
		{Topic: "open an assessment", Examples: createExamples, Form: "open_assessment", Fill: fillCreate},
	}
	updateQuestions = []tools.Question{
		{Topic: "move or cancel the assessment", Examples: updateExamples, Form: "assessment_status", Fill: fillUpdate},
	}
)

func fillWhy(q *question.Question) any {
	readiness.CoverCard(q)
	return map[string]bool{"why": true}
}

// statusOfState has the status that each state means, when it is said of an assessment.
var statusOfState = map[string]rules.Status{
	question.Intake:    rules.StatusIntake,
	question.Scoping:   rules.StatusScoping,
	question.Running:   rules.StatusInProgress,
	question.Blocked:   rules.StatusBlocked,
	question.Cancelled: rules.StatusCancelled,
}

func hasStatus(v question.Value) bool {
	return v.Kind == question.State && statusOfState[v.Name] != "" && !v.Negated
}

func fillList(q *question.Question) any {
	if slices.ContainsFunc(q.Values, func(v question.Value) bool { return v.IsState(question.Assessed) && v.Negated }) {
		return struct{}{} // a product with no assessment is not in this list
	}
	q.CoverStates(question.Assessed)
	if !q.Says("vs, versus, or") {
		q.CoverStates(question.Open) // the open ones come first
	}
	var status question.Value
	if !q.Has(question.Service) &&
		q.Says("status, marked, in intake, assessments are blocked, assessments blocked, blocked assessments") {
		status, _ = q.TakeIf(hasStatus)
	}
	filter := portfolio.FilterFrom(q)
	if status.Name != "" {
		filter.Status = statusOfState[status.Name]
	}
	return filter
}

// fillAssignments reads a person as the reviewer where the words say so, and "overdue" as said of security's tasks.
func fillAssignments(q *question.Question) any {
	const ofReviewers = "assigned, unassigned, assignee, assignments, reviewing, reviewer, taken, took, claimed, " +
		"unclaimed, untaken, grabs, picked, caseload, workload"
	var (
		assignee string
		not      question.Not
	)
	if q.Says(ofReviewers) {
		assignee = not.Take(q, "assignee", question.Person)
	}
	q.CoverStates(question.Open, question.Required)
	if q.HasState(question.Overdue) {
		q.CoverStates(question.OnSecurity)
	}

	filter := portfolio.FilterFrom(q)
	filter.Assignee = cmp.Or(assignee, filter.Assignee)
	filter.Not = append(filter.Not, not...)
	if filter.Overdue != nil {
		filter.ReviewOverdue, filter.Overdue = filter.Overdue, nil
	}
	return filter
}

func fillCreate(q *question.Question) any {
	return card.Args{"target_date": q.Take(question.Date).Last}
}

func fillUpdate(q *question.Question) any {
	status, _ := q.TakeIf(hasStatus)
	if q.Says("scoping") {
		status.Name = question.Scoping
	} else if q.Says("scrap, abandon, kill") {
		status.Name = question.Cancelled
	}
	return card.Args{"status": string(statusOfState[status.Name])}
}
