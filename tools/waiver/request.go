package waiver

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// Request is the arguments of request_waiver.
type Request struct {
	tools.ProductRef
	Requirement string `json:"requirement" jsonschema:"One required service or evidence type"`
	Reason      string `json:"reason" max:"1000"`
	Expires     string `json:"expires" jsonschema:"Its last day, as YYYY-MM-DD, or a time"`
}

// Change is the result of request_waiver.
type Change struct {
	WaiverID string `json:"waiver_id"`
	edit.Change
}

var requestWaiver = tools.Define(tools.Tool[Request, Change]{
	Name:        "request_waiver",
	Description: "Ask a reviewer to excuse one requirement of a product, for a reason, until a date.",
	Class:       tools.Write,
	Audience:    tools.Members,
	OnlyAdds:    true,
	Run:         request,
	Card:        changeCard,
	Forms:       []tools.Form{{Name: "waiver", Build: requestForm}},
	Questions:   requestQuestions,
})

func request(c *tools.Context, in Request) (Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return Change{}, err
	}
	e := edit.New(c, f)
	if err := e.EnsureOpen(); err != nil {
		return Change{}, err
	}

	requirement, err := findRequirement(c, e.Facts, in.Requirement)
	if err != nil {
		return Change{}, err
	}
	if err := checkWaivable(c, f, requirement); err != nil {
		return Change{}, err
	}
	expiresAt, err := tools.ParseDeadline(c, "expires", in.Expires, c.Policy.MaxWaiver)
	if err != nil {
		return Change{}, err
	}

	id, err := add(e, rules.Waiver{
		Requirement: requirement,
		Requested:   c.Act(tools.OneLine(in.Reason)),
		State:       rules.WaiverRequested,
		ExpiresAt:   expiresAt,
	})
	if err != nil {
		return Change{}, err
	}
	change, err := e.Finish()
	if err != nil {
		return Change{}, err
	}
	return Change{WaiverID: id, Change: change}, nil
}

// add stores a request and returns its id. If the same request is already pending, it returns the id of that one.
func add(e *edit.Edit, w rules.Waiver) (string, error) {
	c := e.Context
	for _, other := range e.Assessment.Waivers {
		if other.Requirement != w.Requirement || !other.Pending(c.Now) {
			continue
		}
		if isSameRequest(other, w) {
			return other.ID, nil
		}
		refusal := tools.Refuse(tools.Conflict, "A waiver for that, %s, already awaits a decision.", other.ID)
		return "", refusal.On("requirement")
	}

	if err := c.AddWaiver(e.Assessment.ID, &w); err != nil {
		return "", err
	}
	e.Assessment.Waivers = append(e.Assessment.Waivers, w)
	if err := e.Record(changed(c, w), w.Requested.Reason); err != nil {
		return "", err
	}
	if err := e.NotifyReviewers(store.TaskWaiver, w.ID); err != nil {
		return "", err
	}
	return w.ID, nil
}

func isSameRequest(a, b rules.Waiver) bool {
	return a.Requested.By.Is(b.Requested.By) && a.Requested.Reason == b.Requested.Reason &&
		a.ExpiresAt.Equal(b.ExpiresAt)
}

func changeCard(l card.Layout, change Change) card.Card { return edit.Card(l, change.Change) }
