package queue

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/portfolio"
)

const (
	ownedPerPage = 5
	tasksPerPage = 10
)

// WorklistQuery is the arguments of get_worklist.
type WorklistQuery struct {
	Offset int `json:"offset,omitempty" jsonschema:"How many tasks of the queue to skip"`
}

// A Worklist is what one person has to do.
type Worklist struct {
	// Owned has the first of their products. Those on which they owe the most come first.
	Owned      []Owned `json:"owned"`
	OwnedTotal int     `json:"owned_total"`
	// Queue is a page of security's tasks, and Paged is about it. It is empty unless the person is a reviewer.
	Queue []Task `json:"queue"`
	tools.Paged
	// Responses, UnknownOwners and Portfolio are for reviewers too.
	Responses     []store.Response   `json:"responses,omitempty"`
	UnknownOwners *UnknownOwners     `json:"unknown_owners,omitempty"`
	Portfolio     *portfolio.Summary `json:"portfolio,omitempty"`
	Person        rules.Person       `json:"person"`
	IsAdmin       bool               `json:"is_admin"`
	tools.Basis
}

var getWorklist = tools.Define(tools.Tool[WorklistQuery, Worklist]{
	Name: "get_worklist",
	Description: "What the asker has to do: their own products and what they owe and, " +
		"for a reviewer, security's queue.",
	Class:     tools.Read,
	Run:       worklist,
	Card:      worklistCard,
	Help:      []tools.Help{{Ask: "queue", Gives: "what you have to do"}},
	Questions: worklistQuestions,
	Purpose:   tools.ShowsWorklist,
})

func worklist(c *tools.Context, in WorklistQuery) (Worklist, error) {
	owned, err := allOwned(c)
	if err != nil {
		return Worklist{}, err
	}
	w := Worklist{
		Owned:      tools.PageOf(owned, store.Page{Limit: ownedPerPage}),
		OwnedTotal: len(owned),
		Queue:      []Task{},
		Person:     c.Caller.Person,
		IsAdmin:    c.Caller.Role == tools.Admin,
		Basis:      tools.BasisOf(c),
	}
	if c.Caller.Role >= tools.Reviewer {
		if err := w.addReviewerWork(c, in.Offset); err != nil {
			return Worklist{}, err
		}
	}
	return w, nil
}

func (w *Worklist) addReviewerWork(c *tools.Context, offset int) error {
	unknown, err := unknownOwnersOf(c)
	if err != nil {
		return err
	}
	active, err := c.Active()
	if err != nil {
		return err
	}
	queue, err := queueOf(c, active)
	if err != nil {
		return err
	}
	figures, err := portfolio.Summarize(c, portfolio.Query{})
	if err != nil {
		return err
	}
	responses, err := c.OpenResponses()
	if err != nil {
		return err
	}

	w.Responses = tools.PageOf(responses, store.Page{Limit: maxResponses})
	w.UnknownOwners = unknown
	w.Queue = tools.PageOf(queue, store.Page{Offset: offset, Limit: tasksPerPage})
	w.Paged = tools.Paged{Total: len(queue), Offset: offset}
	w.Portfolio = &figures
	return nil
}
