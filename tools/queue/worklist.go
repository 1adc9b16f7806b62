package queue

import (
	"slices"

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
	Mine   bool `json:"mine,omitempty" jsonschema:"Only the tasks of the assessments that are assigned to the asker"`
	Full   bool `json:"full,omitempty" jsonschema:"Draw every task in full"`
	Offset int  `json:"offset,omitempty" jsonschema:"How many tasks of the queue to skip"`
}

// A Worklist is what one person has to do.
type Worklist struct {
	// Owned has the first of their products. The most urgent come first.
	Owned      []Owned `json:"owned"`
	OwnedTotal int     `json:"owned_total"`
	// Queue is a page of security's tasks, and Paged is about it. It is empty unless the person is a reviewer.
	// The tasks of the person's own assessments come first, and then those that nobody has.
	Queue []Task `json:"queue"`
	tools.Paged
	Counts TaskCounts `json:"counts,omitzero"`
	// OnlyMine repeats the argument mine.
	OnlyMine bool `json:"mine,omitempty"`
	// Asked has the first of the products with an open question that concerns a reviewer, and is not a task.
	Asked      []Asked `json:"asked,omitempty"`
	AskedTotal int     `json:"asked_total,omitempty"`
	// OwnerRequests counts the requests to become an owner that the person may decide.
	OwnerRequests int `json:"owner_requests,omitempty"`
	// Responses, UnknownOwners and Portfolio are for reviewers too.
	Responses     []store.Response   `json:"responses,omitempty"`
	UnknownOwners *UnknownOwners     `json:"unknown_owners,omitempty"`
	Portfolio     *portfolio.Summary `json:"portfolio,omitempty"`
	Person        rules.Person       `json:"person"`
	IsAdmin       bool               `json:"is_admin"`
	tools.Basis

	// overview is what a reviewer's card shows, unless a page of the queue was asked for.
	overview *overview
}

// TaskCounts count the tasks that a reviewer may take, by who has their assessment.
type TaskCounts struct {
	Mine       int `json:"mine"`
	Unassigned int `json:"unassigned"`
	// Others are never in the queue. list_assessments lists their assessments.
	Others int `json:"others"`
	// Overdue counts those in the queue, on any page.
	Overdue int `json:"overdue"`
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
	requests, err := c.OwnerRequestsToDecide()
	if err != nil {
		return Worklist{}, err
	}
	w := Worklist{
		Owned:         tools.PageOf(owned, store.Page{Limit: ownedPerPage}),
		OwnedTotal:    len(owned),
		OwnerRequests: len(requests),
		Queue:         []Task{},
		Person:        c.Caller.Person,
		IsAdmin:       c.Caller.Role == tools.Admin,
		Basis:         tools.BasisOf(c),
	}
	if c.Caller.Role >= tools.Reviewer {
		if err := w.addReviewerWork(c, in); err != nil {
			return Worklist{}, err
		}
	}
	return w, nil
}

func (w *Worklist) addReviewerWork(c *tools.Context, in WorklistQuery) error {
	if err := w.addQueue(c, in); err != nil {
		return err
	}
	unknown, err := unknownOwnersOf(c)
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
	w.Portfolio = &figures
	return nil
}

func (w *Worklist) addQueue(c *tools.Context, in WorklistQuery) error {
	active, err := c.Active()
	if err != nil {
		return err
	}
	all, err := tasksFor(c, active)
	if err != nil {
		return err
	}
	if err := w.addAsked(c, all); err != nil {
		return err
	}
	mine, unassigned, others := byAssignee(c, all)
	w.Counts = TaskCounts{Mine: len(mine), Unassigned: len(unassigned), Others: len(others)}
	if in.Mine {
		unassigned = nil
	}
	if !in.Full && in.Offset == 0 {
		w.overview, err = overviewOf(c, mine, unassigned)
		if err != nil {
			return err
		}
	}

	queue := slices.Concat(mine, unassigned)
	for _, t := range queue {
		if t.time.IsOverdue(c.Now) {
			w.Counts.Overdue++
		}
	}

	w.OnlyMine = in.Mine
	w.Paged = tools.Paged{Total: len(queue), Offset: in.Offset}
	w.Queue, err = describeTasks(c, tools.PageOf(queue, store.Page{Offset: in.Offset, Limit: tasksPerPage}))
	return err
}
