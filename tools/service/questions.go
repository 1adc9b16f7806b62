package service

import (
	_ "embed"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

// A model wrote the examples.
var (
	//go:embed examples/update_service_status.txt
	updateExamples string
	//go:embed examples/hand_back_service.txt
	handBackExamples string
)

var (
	updateQuestions = []tools.Question{
		{Topic: "update the testing", Examples: updateExamples, Form: "service_status", Fill: fillUpdate},
	}
	handBackQuestions = []tools.Question{
		{
			Topic:    "hand testing back to security",
			Examples: handBackExamples,
			Form:     "hand_back_service",
			Fill:     fillHandBack,
		},
	}
)

var statusOfState = map[string]rules.ServiceStatus{
	question.Started:    rules.ServiceRunning,
	question.Running:    rules.ServiceRunning,
	question.Blocked:    rules.ServiceBlocked,
	question.OnSecurity: rules.ServiceBlocked,
	question.OnTeam:     rules.ServiceBlocked,
	question.Failed:     rules.ServiceFailed,
	question.Complete:   rules.ServiceComplete,
}

func fillUpdate(q *question.Question) any {
	state, _ := q.TakeIf(func(v question.Value) bool {
		return v.Kind == question.State && statusOfState[v.Name] != "" && !v.Negated
	})
	return card.Args{"service": q.TakeRequirement().Name, "status": string(statusOfState[state.Name])}
}

func fillHandBack(q *question.Question) any { return card.Args{"service": q.TakeRequirement().Name} }
