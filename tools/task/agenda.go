package task

import (
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// An Item is what times a task and gives it its place in the queue.
type Item struct {
	store.TaskID
	// Since is how long it has waited, as far as the facts tell.
	Since time.Time
	// Requirement is the evidence type, for a task to review evidence.
	Requirement string
	// ForAdmins marks the task of naming an owner, which only an admin can do.
	ForAdmins bool
}

// An Agenda is an assessment cut down to what times and orders its tasks. It is small enough to index.
type Agenda struct {
	AssessmentID string
	Assignee     rules.Person
	TargetDate   string
	OpenedAt     time.Time
	IsOpen       bool
	// IsStopped is true while the team owes an answer. Nothing else stops a clock: a task that needs the team's
	// evidence or fix does not exist until that has come.
	IsStopped bool
	Items     []Item
	// Clock and Recorded are the record: the assessment's clock, and the open stretches of its tasks.
	Clock    rules.Clock
	Recorded []store.TaskTime
}

// AgendaOf returns the agenda of f's assessment. tasks are from [List], and recorded are its open stretches.
func AgendaOf(f rules.Facts, tasks []Task, recorded []store.TaskTime) Agenda {
	a := f.Assessment
	return Agenda{
		AssessmentID: a.ID,
		Assignee:     a.Assignee,
		TargetDate:   a.TargetDate,
		OpenedAt:     a.OpenedAt,
		IsOpen:       a.Status.Open(),
		IsStopped:    f.AwaitsAnswerFrom(rules.Team),
		Items:        tools.Convert(tasks, func(t Task) Item { return t.Item }),
		Clock:        a.Clock,
		Recorded:     recorded,
	}
}

// LoadAgenda returns the tasks of f's assessment, and its agenda with the record as it is now.
func LoadAgenda(c *tools.Context, f rules.Facts) ([]Task, Agenda, error) {
	var (
		tasks    []Task
		recorded []store.TaskTime
	)
	err := c.Together(
		store.Into(&tasks, func() ([]Task, error) { return List(c, f) }),
		store.Into(&recorded, func() ([]store.TaskTime, error) { return c.OpenTaskTimes(f.Assessment.ID) }))
	if err != nil {
		return nil, Agenda{}, err
	}
	return tasks, AgendaOf(f, tasks, recorded), nil
}
