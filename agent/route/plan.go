package route

import (
	"slices"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

const (
	// MaxCalls is the most calls that answer one question.
	MaxCalls = 3
	// MaxChoices is the most choices that a plan offers.
	MaxChoices = 3
)

// An Outcome says how far the router got with a question.
type Outcome int

// The outcomes.
const (
	// Unsure has choices, if any tool came close. A model may do better.
	Unsure Outcome = iota
	// Answered has calls that use every value of the question.
	Answered
	// Search has one search, which is an answer only if it finds a close match. Otherwise it is like Unsure.
	Search
	// Asked needs the person to say more, because a name is unknown or fits several things, or because they ask for an
	// approval. A model could only guess.
	Asked
	// Change has the form of a change as its first choice, if the question says enough to open one.
	Change
	// Remark asks for nothing that a tool can do.
	Remark
)

// A Plan is what the router makes of a question.
type Plan struct {
	Outcome Outcome
	// Calls are reads.
	Calls []card.Request
	// Notes say how a name was understood.
	Notes []string
	// Asks is the sentence above the choices.
	Asks    string
	Choices []Choice
	// Unknown are the names that Asks calls unknown.
	Unknown []string

	// Question has the values that were found, with those that a follow-up takes from its thread.
	Question question.Question
	// Tools names the tools that came closest, the best first.
	Tools []string
	// Memory is what a follow-up needs from this plan. The caller adds what the results show.
	Memory store.Turn

	// attempts are those of the likeliest intents. The first is the one that the plan rests on.
	attempts []attempt
}

// A Choice is a ready-made call that a person can pick.
type Choice struct {
	Label string `json:"label"`
	card.Request
	// Form, if set, names the form that opens with the request's arguments filled in. Nothing is called before that.
	Form string `json:"form,omitempty"`
}

func (p Plan) isSure() bool { return p.Outcome == Answered }

// Expected returns the calls that the question's values make for a tool, and the values that the tool cannot use.
// It reports false if the tool declares no questions.
func (r *Router) Expected(p Plan, tool string) (calls []card.Request, left []question.Value, ok bool) {
	guesses := r.rank(p.Question)
	i := slices.IndexFunc(guesses, func(g guess) bool { return g.tool.Name == tool })
	if i < 0 {
		return nil, nil, false
	}
	a := r.try(guesses[i], p.Question)
	return a.requests(), a.left, true
}

func (a attempt) requests() []card.Request {
	return tools.Convert(a.calls, func(c call) card.Request { return c.Request })
}
