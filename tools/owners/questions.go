package owners

import (
	_ "embed"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/add_owner.txt
	addExamples string
	//go:embed examples/request_ownership.txt
	requestExamples string
	//go:embed examples/list_owner_requests.txt
	listExamples string
)

var (
	addQuestions = []tools.Question{
		{Topic: "add a teammate", Examples: addExamples, Form: "add_owner", Fill: fillAdd},
	}
	requestQuestions = []tools.Question{
		{Topic: "ask to become an owner", Examples: requestExamples, Form: "request_ownership", Fill: coverPeople},
	}
	listQuestions = []tools.Question{
		{Topic: "requests to become an owner", Examples: listExamples, Fill: fillList},
	}
)

// fillAdd takes the person who has an address or an id. Any other is the asker, as in "my teammate".
func fillAdd(q *question.Question) any {
	named, _ := q.TakeIf(func(v question.Value) bool { return v.Kind == question.Person && !v.Negated && !isAsker(v) })
	q.CoverIf(isAsker)
	return card.Args{"person": named.Detail}
}

func isAsker(v question.Value) bool { return v.Kind == question.Person && v.Name == question.Me }

func coverPeople(q *question.Question) any {
	q.Cover(question.Person)
	return struct{}{}
}

// fillList covers the people, since the list names everyone who has asked.
func fillList(q *question.Question) any {
	q.Cover(question.Person)
	q.CoverStates(question.Open, question.Pending, question.Accepted, question.Rejected)
	return struct{}{}
}
