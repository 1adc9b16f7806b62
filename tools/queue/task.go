package queue

import (
	"cmp"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/patch"
	"prodsec/tools/review"
	"prodsec/tools/task"
)

// A Task is one item in security's queue.
type Task struct {
	tools.ProductVersion
	Kind  store.TaskKind `json:"kind"`
	Since time.Time      `json:"since"`
	// Due is the end of the last working day that security has. It is zero while the clock is stopped for the team.
	Due     time.Time `json:"due,omitzero"`
	Overdue bool      `json:"overdue"`
	Stopped bool      `json:"stopped,omitempty"`
	tools.Seen

	// The kind says which of these is set.
	Submissions []review.Submission `json:"submissions,omitempty"`
	Waiver      *review.Waiver      `json:"waiver,omitempty"`
	Blocker     *rules.Blocker      `json:"blocker,omitempty"`
	Services    []string            `json:"services,omitempty"`
	Patch       *Patch              `json:"patch,omitempty"`
	Findings    int                 `json:"findings,omitempty"`
	Request     *rules.Request      `json:"request,omitempty"`
	Question    *store.Comment      `json:"question,omitempty"`
	// Behind counts the pipeline's SBOMs that wait behind this one.
	Behind int `json:"behind,omitempty"`

	// Waived has the titles of the requirements on whose waivers a sign-off would rest.
	Waived []string `json:"waived,omitempty"`
	// Coverage and ScopesLeftOut say what else a sign-off would not cover.
	Coverage      *rules.Coverage `json:"sbom_coverage,omitempty"`
	ScopesLeftOut []string        `json:"scopes_left_out,omitempty"`
	Unscanned     patch.Unscanned `json:"unscanned,omitempty"`
	// MassClosures are those of the runs since the last sign-off. See [rules.MassClosures].
	MassClosures []rules.TestRun `json:"mass_closures,omitempty"`
}

// A timedTask is a task with its assessment and its time, before the details that only its card needs.
type timedTask struct {
	task.Task
	facts *rules.Facts
	time  store.TaskTime
}

// tasksFor lists the tasks in the assessments that the caller may take, whoever has them.
func tasksFor(c *tools.Context, assessments []rules.Facts) ([]timedTask, error) {
	recorded, err := c.AllOpenTaskTimes()
	if err != nil {
		return nil, err
	}
	var all []timedTask
	for _, f := range assessments {
		tasks, err := task.List(c, f)
		if err != nil {
			return nil, err
		}
		if len(tasks) == 0 {
			continue
		}
		mayTake, err := c.MayApprove(f)
		if err != nil {
			return nil, err
		}
		if !mayTake {
			continue
		}
		timing := task.TimingOf(c, f, tasks, recorded[f.Assessment.ID])
		f.Assessment.Clock = timing.Clock
		for i, t := range tasks {
			if !isForAdmins(t) || c.Caller.Role == tools.Admin {
				all = append(all, timedTask{Task: t, facts: &f, time: timing.Times[i]})
			}
		}
	}
	sortTasks(all, c.Now.In(c.Zone))
	return all, nil
}

// isForAdmins is true for the task of naming an owner, which only an admin can do.
func isForAdmins(t task.Task) bool { return t.Blocker != nil && t.Blocker.Kind == rules.BlockNoOwner }

// byAssignee divides tasks by who has their assessment, and keeps their order.
func byAssignee(c *tools.Context, tasks []timedTask) (mine, unassigned, others []timedTask) {
	for _, t := range tasks {
		switch assignee := t.facts.Assessment.Assignee; {
		case assignee.Is(c.Caller.Person):
			mine = append(mine, t)
		case assignee.IsZero(), isForAdmins(t.Task):
			unassigned = append(unassigned, t)
		default:
			others = append(others, t)
		}
	}
	return mine, unassigned, others
}

// dueSoon is how near a target date must be to put an assessment's tasks ahead of older ones.
const dueSoon = 7 * rules.Day

// sortTasks puts first the assessments in which security is overdue. Within those and within the others, it puts
// first the tasks whose target date is near or past, by that date, and then the oldest.
// An assessment's tasks stay together, at the place of its oldest.
func sortTasks(queue []timedTask, now time.Time) {
	slices.SortStableFunc(queue, func(a, b timedTask) int { return a.Since.Compare(b.Since) })
	place := map[string]int{}
	lateness := map[string]int{} // -1 if any task is overdue
	for i, t := range slices.Backward(queue) {
		place[t.AssessmentID] = i
		if t.time.IsOverdue(now) {
			lateness[t.AssessmentID] = -1
		}
	}

	horizon := now.Add(dueSoon).Format(time.DateOnly)
	dueDate := func(t timedTask) string {
		target := t.facts.Assessment.TargetDate
		if target == "" || target > horizon {
			return "later" // sorts after every date
		}
		return target
	}
	slices.SortStableFunc(queue, func(a, b timedTask) int {
		byDate := cmp.Compare(dueDate(a), dueDate(b))
		overdueFirst := lateness[a.AssessmentID] - lateness[b.AssessmentID]
		return cmp.Or(overdueFirst, byDate, place[a.AssessmentID]-place[b.AssessmentID])
	})
}

// maxTasksWithPassages is the most tasks in a list that quotes their evidence. A longer one has a line for each.
const maxTasksWithPassages = 2

// describeTasks adds to each task what a reviewer should know before taking it.
func describeTasks(c *tools.Context, tasks []timedTask) ([]Task, error) {
	described := make([]Task, len(tasks))
	var pending []review.Pending
	for i, t := range tasks {
		described[i] = describeTask(c, t)
		if err := described[i].addDetails(c, t); err != nil {
			return nil, err
		}
		pending = append(pending, review.PendingIn(t.facts, described[i].Submissions)...)
	}

	addChecks := review.AddSummaries
	if len(tasks) <= maxTasksWithPassages && len(pending) <= maxTasksWithPassages {
		addChecks = review.AddExaminations
	}
	if err := addChecks(c, pending); err != nil {
		return nil, err
	}
	return described, nil
}

func describeTask(c *tools.Context, t timedTask) Task {
	out := Task{
		ProductVersion: tools.ProductVersionOf(*t.facts),
		Kind:           t.Kind,
		Since:          t.Since,
		Overdue:        t.time.IsOverdue(c.Now),
		Stopped:        t.time.Stopped,
		Seen:           tools.SeenOf(c, t.facts.Product),
		Blocker:        t.Blocker,
		Services:       t.Services,
		Findings:       t.Findings,
		Request:        t.Request,
		Behind:         t.Behind,
	}
	if !out.Stopped {
		out.Due = t.time.Due
	}
	for _, item := range t.Evidence {
		out.Submissions = append(out.Submissions, review.SubmissionOf(c.Policy, item))
	}
	if t.Waiver != nil {
		out.Waiver = &review.Waiver{Waiver: *t.Waiver, Title: c.Policy.Title(t.Waiver.Requirement)}
	}
	if t.Verdict != nil {
		out.Coverage = t.Verdict.Coverage
		for _, w := range t.Verdict.Waivers() {
			out.Waived = append(out.Waived, c.Policy.Title(w.Requirement))
		}
	}
	return out
}

// addDetails adds the details that take further queries.
func (t *Task) addDetails(c *tools.Context, from timedTask) error {
	switch t.Kind {
	case store.TaskAnswer:
		return t.addQuestion(c, from.About)
	case store.TaskPatch:
		return t.addPatch(c, from.Patch)
	case store.TaskSignOff:
		return t.addSignOffWarnings(c, *from.facts)
	default:
		return review.AddPreviews(c, *from.facts, t.Submissions)
	}
}

func (t *Task) addSignOffWarnings(c *tools.Context, f rules.Facts) error {
	leftOut, err := review.ScopesLeftOut(c, f)
	if err != nil {
		return err
	}
	t.ScopesLeftOut = leftOut
	t.Unscanned, err = patch.UnscannedOf(c, f)
	if err != nil {
		return err
	}
	t.MassClosures, err = c.MassClosures(f.Product.ID)
	return err
}
