package queue

import (
	"cmp"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// maxNote is the greatest length of a request's note, and of the reply to it.
const maxNote = 500

// ReviewRequest is the arguments of request_review.
type ReviewRequest struct {
	tools.ProductRef
	Kind rules.RequestKind `json:"kind,omitempty" enum:"review,help" jsonschema:"review by default"`
	Note string            `json:"note,omitempty" max:"500" jsonschema:"What the team needs"`
}

var requestReview = tools.Define(tools.Tool[ReviewRequest, edit.Change]{
	Name:        "request_review",
	Description: "Ask security for a review of a product, or for help with it. No evidence is needed.",
	Class:       tools.Write,
	OnlyAdds:    true,
	Run:         request,
	Card:        edit.Card,
	Forms:       []tools.Form{{Name: "request_review", Build: requestForm}},
	Questions:   requestQuestions,
})

func request(c *tools.Context, in ReviewRequest) (edit.Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return edit.Change{}, err
	}
	e := edit.New(c, f)
	if err := e.Ask(cmp.Or(in.Kind, rules.RequestReview), tools.OneLine(in.Note)); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

func requestForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	if err := edit.CheckNotAsked(f); err != nil {
		return card.Form{}, err
	}

	options := []card.Option{
		{Label: "A review", Value: string(rules.RequestReview)},
		{Label: "Help", Value: string(rules.RequestHelp)},
	}
	if f.Assessment.IsLive() {
		options = options[1:]
	}
	hint := "Security has " + card.Count(c.Policy.ReviewWithinDays, "working day") + " to answer. " +
		"Only the product's owners and reviewers can read this."
	return card.Form{
		Title:     "Ask for review or help",
		Submit:    "Ask",
		Intro:     tools.FormIntro(f, ""),
		Arguments: card.Args{"product_id": tools.RefOf(tools.ProductVersionOf(f))},
		Fields: []card.Field{
			{Name: "kind", Label: "What you need", Kind: card.ChoiceField, Options: options, Initial: options[0].Value},
			{Name: "note", Label: "Note", Kind: card.TextField, Optional: true, MaxLength: maxNote, Hint: hint},
		},
	}, nil
}

// RequestReply is the arguments of close_request.
type RequestReply struct {
	tools.AssessmentRef
	Reply string `json:"reply,omitempty" max:"500" jsonschema:"For the product's owners"`
}

var closeRequest = tools.Define(tools.Tool[RequestReply, edit.Change]{
	Name:        "close_request",
	Description: "Answer a team's request for a review or for help, which takes it out of security's queue.",
	Class:       tools.Write,
	Needs:       tools.Reviewer,
	Run:         answerRequest,
	Card:        edit.Card,
	Then:        edit.ShowAssessment,
	Forms:       []tools.Form{{Name: "close_request", Build: closeForm}},
	Questions:   closeQuestions,
})

func answerRequest(c *tools.Context, in RequestReply) (edit.Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return edit.Change{}, err
	}
	open, err := openRequestOf(f)
	if err != nil {
		return edit.Change{}, err
	}

	e := edit.New(c, f)
	e.Assessment.Request = rules.Request{}
	if err := c.SaveRequest(e.Assessment); err != nil {
		return edit.Change{}, err
	}
	if err := e.Record(requestClosed{For: open.Kind}, tools.OneLine(in.Reply)); err != nil {
		return edit.Change{}, err
	}
	if err := e.NotifyOwners(); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

func openRequestOf(f rules.Facts) (rules.Request, error) {
	open, isOpen := f.Assessment.OpenRequest()
	if !isOpen {
		title := tools.ProductVersionOf(f).Title()
		return rules.Request{}, tools.Refuse(tools.Conflict, "%s has no request that waits for an answer.", title)
	}
	return open, nil
}

type requestClosed struct {
	For rules.RequestKind `json:"for"`
}

func (e requestClosed) Describe(t tools.Tense) store.Event {
	summary := t.Verb("answered", "answer") + " the request for " + e.For.Words()
	return store.Event{Action: "request_closed", Kind: store.EventAssessment, Summary: summary}
}

func closeForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	open, err := openRequestOf(f)
	if err != nil {
		return card.Form{}, err
	}
	intro := tools.FormIntro(f, "The request for "+open.Kind.Words())
	if note := open.Asked.Reason; note != "" {
		intro = append(intro, card.Plain("\n“"+note+"”"))
	}
	const hint = "The product's owners get this. Say what they should do next."
	return card.Form{
		Title:     "Answer the request",
		Submit:    "Answer and close",
		Intro:     intro,
		Arguments: card.Args{"assessment_id": f.Assessment.ID},
		Fields: []card.Field{
			{Name: "reply", Label: "Reply", Kind: card.TextField, Optional: true, MaxLength: maxNote, Hint: hint},
		},
	}, nil
}
