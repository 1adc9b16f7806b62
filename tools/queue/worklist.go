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

// worklist first surveys the whole portfolio, and then loads only what it shows.
func worklist(c *tools.Context, in WorklistQuery) (Worklist, error) {
	s, err := takeSurvey(c)
	if err != nil {
		return Worklist{}, err
	}
	w := Worklist{
		OwnerRequests: len(s.ownerRequests),
		Queue:         []Task{},
		Person:        c.Caller.Person,
		IsAdmin:       c.Caller.Role == tools.Admin,
		Basis:         tools.BasisOf(c),
	}
	err = c.Together(
		func() error { return w.addOwned(c, s.ownedIDs) },
		func() error { return w.addReviewerWork(c, s, in) })
	if err != nil {
		return Worklist{}, err
	}
	return w, nil
}

func (w *Worklist) addReviewerWork(c *tools.Context, s *survey, in WorklistQuery) error {
	if c.Caller.Role < tools.Reviewer {
		return nil
	}
	tasks, err := indexedTasks(c, s.offLimits)
	if err != nil {
		return err
	}
	w.Responses = tools.PageOf(s.responses, store.Page{Limit: maxResponses})
	return c.Together(
		func() error { return w.addQueue(c, tasks, in) },
		func() error { return w.addAsked(c, s, tasks) },
		func() error { return w.addUnknownOwners(c) },
		func() error { return w.addPortfolio(c) })
}

func (w *Worklist) addPortfolio(c *tools.Context) error {
	figures, err := portfolio.Summarize(c, portfolio.Query{})
	if err != nil {
		return err
	}
	w.Portfolio = &figures
	return nil
}

func (w *Worklist) addQueue(c *tools.Context, tasks line, in WorklistQuery) error {
	mine, unassigned, others := tasks.byAssignee(c)
	w.Counts = TaskCounts{Mine: mine.taskCount(), Unassigned: unassigned.taskCount(), Others: others}
	if in.Mine {
		unassigned = nil
	}
	queue := slices.Concat(mine, unassigned)
	w.Counts.Overdue = queue.count(func(t queuedTask) bool { return t.overdue })
	w.OnlyMine = in.Mine
	w.Paged = tools.Paged{Total: queue.taskCount(), Offset: in.Offset}

	page := queue.page(store.Page{Offset: in.Offset, Limit: tasksPerPage})
	hasOverview := !in.Full && in.Offset == 0
	var plan overviewPlan
	if hasOverview {
		plan = planOverview(mine, unassigned)
	}
	loaded, err := loadTasks(c, slices.Concat(page, plan.shown()))
	if err != nil {
		return err
	}
	return c.Together(
		func() (err error) {
			w.Queue, err = describeTasks(c, loaded.of(page...))
			return err
		},
		func() (err error) {
			if hasOverview {
				w.overview, err = plan.describe(c, loaded)
			}
			return err
		})
}
