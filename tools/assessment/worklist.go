package assessment

import (
	"cmp"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

const (
	ownedPerPage = 8
	tasksPerPage = 12
	// dueSoon is how near a target date puts an assessment's tasks ahead of older ones.
	dueSoon = 7 * rules.Day
)

// A Worklist is what one person has to do.
type Worklist struct {
	// Owned is the first of their products, those on which they owe most first.
	Owned      []Owned `json:"owned"`
	OwnedTotal int     `json:"owned_total"`
	// Queue is a page of security's tasks, for a reviewer. Paged is about it.
	Queue []Task `json:"queue"`
	Paged
	Portfolio *Portfolio   `json:"portfolio,omitempty"`
	Person    rules.Person `json:"person"`
	IsAdmin   bool         `json:"is_admin"`
	Basis
}

// Owned is a product with what its team owes.
type Owned struct {
	Summary
	Owes []rules.Blocker `json:"owes"`
}

func ownedOf(c *tools.Call, f rules.Facts) Owned {
	v := c.Policy.Evaluate(f, c.Now)
	o := Owned{Summary: summaryOf(f, v), Owes: []rules.Blocker{}}
	for _, b := range v.Blockers {
		if b.WaitingOn == rules.Team && (f.Assessment == nil || f.Assessment.Status.Open()) {
			o.Owes = append(o.Owes, b)
		}
	}
	return o
}

// TaskKind says what a reviewer is to do.
type TaskKind string

// The kinds of task.
const (
	TaskEvidence TaskKind = "review_evidence"
	TaskCarried  TaskKind = "review_carried_evidence"
	TaskWaiver   TaskKind = "decide_waiver"
	TaskStart    TaskKind = "start_testing"
	TaskSignOff  TaskKind = "sign_off"
	// TaskBlocker is any other blocker that waits on security.
	TaskBlocker TaskKind = "blocker"
)

// A Task is one item of security's queue.
type Task struct {
	Subject
	Kind  TaskKind  `json:"kind"`
	Since time.Time `json:"since"`
	Seen
	// One of these is set, as the kind needs.
	Submissions []Submission   `json:"submissions,omitempty"`
	Waiver      *Waiver        `json:"waiver,omitempty"`
	Blocker     *rules.Blocker `json:"blocker,omitempty"`
	Services    []string       `json:"services,omitempty"`
	// Waived names the requirements on whose waivers a sign-off would rest.
	Waived []string `json:"waived,omitempty"`
}

// WorklistQuery is the arguments of get_worklist.
type WorklistQuery struct {
	Offset int `json:"offset,omitempty" jsonschema:"How many tasks of the queue to skip"`
}

var getWorklist = tools.New(tools.Spec{
	Name:        GetWorklist,
	Class:       tools.Read,
	Description: "What the asker has to do: their own products and what they owe and, for a reviewer, security's queue.",
	Phrases:     []string{"my products", "what do i owe", "queue", "my queue", "what is in my queue", "what is waiting for", "what do i need to do"},
}, func(c *tools.Call, in WorklistQuery) (Worklist, error) {
	c.Restrict()
	mine, err := c.OwnedBy(c.Caller.Person)
	if err != nil {
		return Worklist{}, err
	}
	owned := convert(mine, func(f rules.Facts) Owned { return ownedOf(c, f) })
	slices.SortStableFunc(owned, func(a, b Owned) int { return len(b.Owes) - len(a.Owes) })
	w := Worklist{
		Owned: window(owned, store.Page{Limit: ownedPerPage}), OwnedTotal: len(owned), Queue: []Task{},
		Person: c.Caller.Person, IsAdmin: c.Caller.Role == tools.Admin, Basis: basisOf(c),
	}
	if c.Caller.Role < tools.Reviewer {
		return w, nil
	}
	active, err := c.Active()
	if err != nil {
		return w, err
	}
	queue, err := queueOf(c, active)
	if err != nil {
		return w, err
	}
	w.Queue, w.Paged = window(queue, store.Page{Offset: in.Offset, Limit: tasksPerPage}), Paged{len(queue), in.Offset}
	portfolio, err := summarize(c, PortfolioQuery{})
	w.Portfolio = &portfolio
	return w, err
})

// queueOf lists the tasks that the caller may take: first those whose target date
// is near or past, by that date, and then the oldest.
func queueOf(c *tools.Call, assessments []rules.Facts) ([]Task, error) {
	var queue []Task
	for _, f := range assessments {
		tasks := tasksOf(c, f)
		if len(tasks) == 0 {
			continue
		}
		if may, err := mayApprove(c, f); err != nil {
			return nil, err
		} else if may {
			queue = append(queue, tasks...)
		}
	}
	horizon := c.Now.Add(dueSoon).In(c.Zone).Format(time.DateOnly)
	urgency := func(t Task) string {
		if t.TargetDate == "" || t.TargetDate > horizon {
			return "later"
		}
		return t.TargetDate
	}
	slices.SortStableFunc(queue, func(a, b Task) int { return cmp.Or(cmp.Compare(urgency(a), urgency(b)), a.Since.Compare(b.Since)) })
	return queue, nil
}

func tasksOf(c *tools.Call, f rules.Facts) (tasks []Task) {
	a, v := f.Assessment, c.Policy.Evaluate(f, c.Now)
	var decisions []string // the requirements whose blockers a task already covers
	if a.Status.Open() {
		tasks, decisions = decisionTasks(c, a)
		tasks = append(tasks, progressTasks(c.Policy, a, v)...)
	}
	for _, b := range v.Blockers {
		if b.WaitingOn == rules.Security && callsForAction(f, b) && !slices.Contains(decisions, b.About) {
			tasks = append(tasks, Task{Kind: TaskBlocker, Since: b.Since, Blocker: &b})
		}
	}
	for i := range tasks {
		tasks[i].Subject, tasks[i].Seen = subjectOf(f), seenOf(c, f.Product)
	}
	return tasks
}

func decisionTasks(c *tools.Call, a *rules.Assessment) (tasks []Task, requirements []string) {
	carried := Task{Kind: TaskCarried}
	for _, e := range a.Unreviewed() {
		requirements = append(requirements, e.Type)
		if e.CarriedFrom == "" {
			tasks = append(tasks, Task{Kind: TaskEvidence, Since: e.Submitted.At, Submissions: []Submission{submission(c.Policy, e)}})
		} else {
			carried.Since, carried.Submissions = e.Submitted.At, append(carried.Submissions, submission(c.Policy, e))
		}
	}
	if len(carried.Submissions) > 0 {
		tasks = append(tasks, carried)
	}
	for _, w := range a.Waivers {
		if w.Pending(c.Now) {
			requirements = append(requirements, w.Requirement)
			tasks = append(tasks, Task{Kind: TaskWaiver, Since: w.Requested.At, Waiver: &Waiver{w, c.Policy.Title(w.Requirement)}})
		}
	}
	return tasks, requirements
}

// progressTasks are what is no blocker, but will not happen unless a reviewer does it.
func progressTasks(policy *rules.Policy, a *rules.Assessment, v rules.Verdict) []Task {
	if !v.Ready {
		return nil
	}
	readyAt := slices.MaxFunc([]time.Time{a.OpenedAt, a.ReadyAt}, time.Time.Compare)
	start, sign := Task{Kind: TaskStart, Since: readyAt}, Task{Kind: TaskSignOff, Since: readyAt}
	for _, s := range v.Services {
		if s.Record.Changed.At.After(sign.Since) {
			sign.Since = s.Record.Changed.At
		}
		if s.Record.Status == rules.ServiceNotStarted && !s.Met() {
			start.Services = append(start.Services, s.Name)
		}
	}
	switch {
	case len(start.Services) > 0:
		return []Task{start}
	case len(v.Outstanding()) == 0:
		sign.Waived = convert(v.Waivers(), func(w rules.Waiver) string { return policy.Title(w.Requirement) })
		return []Task{sign}
	default:
		return nil
	}
}
