package eval

import (
	"strings"

	"prodsec/agent"
	"prodsec/agent/route"
	"prodsec/tools"
	"prodsec/tools/card"
)

// describe returns a result that says what was expected and what came. It has no outcome yet.
func describe(q Question, expected []expectation, a agent.Answer) Result {
	shown := tools.Convert(a.Calls, describeCall)
	for _, p := range a.Pending {
		shown = append(shown, describeRequest(requestOf(p))+" (proposed)")
	}
	return Result{
		After:    q.After,
		Ask:      q.Ask,
		Kind:     q.Kind,
		Expected: tools.Convert(expected, describeExpectation),
		Shown:    shown,
		Offered:  tools.Convert(a.Choices, func(c route.Choice) string { return describeRequest(c.Request) }),
		Said:     wordsOf(a),
		Prose:    a.Prose,
		Usage:    a.Usage,
	}
}

func describeRequest(r card.Request) string { return r.Tool + " " + string(r.Arguments) }

func describeCall(call tools.Call) string {
	text := describeRequest(call.Request)
	switch {
	case call.Refusal != nil:
		return text + " (refused: " + call.Refusal.Message + ")"
	case !showsData(call):
		return text + " (found nothing)"
	default:
		return text
	}
}

// describeExpectation includes a refusal of the expected call, which often means a mistake in the file.
func describeExpectation(e expectation) string {
	text := describeRequest(e.call.Request)
	if e.call.Refusal != nil {
		text = describeCall(e.call)
	}
	if others := e.Tools[1:]; len(others) > 0 {
		text += ", or " + strings.Join(others, ", ")
	}
	return text
}

func wordsOf(a agent.Answer) string {
	words := []string{a.Note, a.Asks}
	if a.Failure != nil {
		words = append(words, a.Failure.Message)
	}
	if len(a.Unknown) > 0 {
		words = append(words, "(unknown: "+strings.Join(a.Unknown, ", ")+")")
	}
	return tools.OneLine(strings.Join(words, " "))
}
