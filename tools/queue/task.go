package queue

import (
	"cmp"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
)

// A Task is one item in security's queue.
type Task struct {
	tools.ProductVersion
	Kind  store.TaskKind `json:"kind"`
	Since time.Time      `json:"since"`
	tools.Seen

	// The kind says which of these is set.
	Submissions []review.Submission `json:"submissions,omitempty"`
	Waiver      *review.Waiver      `json:"waiver,omitempty"`
	Blocker     *rules.Blocker      `json:"blocker,omitempty"`
	Services    []string            `json:"services,omitempty"`
	Patch       *Patch              `json:"patch,omitempty"`
	Findings    int                 `json:"findings,omitempty"`

	// Waived has the titles of the requirements on whose waivers a sign-off would rest.
	Waived []string `json:"waived,omitempty"`
	// Coverage and ScopesLeftOut say what else a sign-off would not cover.
	Coverage      *rules.Coverage `json:"sbom_coverage,omitempty"`
	ScopesLeftOut []string        `json:"scopes_left_out,omitempty"`
	// MassClosures are those of the runs since the last sign-off. See [rules.MassClosures].
	MassClosures []rules.TestRun `json:"mass_closures,omitempty"`
}

// id returns the name by which a notice refers to the task.
func (t Task) id() store.TaskID {
	id := store.TaskID{AssessmentID: t.AssessmentID, Kind: t.Kind}
	switch t.Kind {
	case store.TaskEvidence:
		id.About = t.Submissions[0].ID
	case store.TaskWaiver:
		id.About = t.Waiver.ID
	case store.TaskBlocker:
		id.About = t.Blocker.About
	}
	return id
}

// queueOf lists the tasks in the assessments that the caller may take, most urgent first.
func queueOf(c *tools.Context, assessments []rules.Facts) ([]Task, error) {
	var queue []Task
	for _, f := range assessments {
		tasks, err := withPatchTask(c, f, tasksOf(c, f))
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
		for i := range tasks {
			if err := tasks[i].addWarnings(c, f); err != nil {
				return nil, err
			}
		}
		queue = append(queue, tasks...)
	}
	sortTasks(queue, c.Now.In(c.Zone))
	return queue, nil
}

// dueSoon is how near a target date must be to put an assessment's tasks ahead of older ones.
const dueSoon = 7 * rules.Day

// sortTasks puts first the tasks whose target date is near or past, by that date, and then the oldest.
// An assessment's tasks stay together, at the place of its oldest.
func sortTasks(queue []Task, now time.Time) {
	slices.SortStableFunc(queue, func(a, b Task) int { return a.Since.Compare(b.Since) })
	place := map[string]int{}
	for i, task := range slices.Backward(queue) {
		place[task.AssessmentID] = i
	}

	horizon := now.Add(dueSoon).Format(time.DateOnly)
	dueDate := func(task Task) string {
		if task.TargetDate == "" || task.TargetDate > horizon {
			return "later" // sorts after every date
		}
		return task.TargetDate
	}
	slices.SortStableFunc(queue, func(a, b Task) int {
		byDate := cmp.Compare(dueDate(a), dueDate(b))
		return cmp.Or(byDate, place[a.AssessmentID]-place[b.AssessmentID])
	})
}

// addWarnings adds what a reviewer should know before taking the task.
func (t *Task) addWarnings(c *tools.Context, f rules.Facts) error {
	if t.Kind != store.TaskSignOff {
		return review.AddPreviews(c, f, t.Submissions)
	}
	leftOut, err := review.ScopesLeftOut(c, f)
	if err != nil {
		return err
	}
	t.ScopesLeftOut = leftOut
	t.MassClosures, err = c.MassClosures(f.Product.ID)
	return err
}

// tasksOf lists security's tasks in one assessment.
func tasksOf(c *tools.Context, f rules.Facts) []Task {
	a := f.Assessment
	verdict := c.Policy.Evaluate(f, c.Now)

	var (
		tasks   []Task
		covered []string // the requirements whose blockers already have a task
	)
	if a.Status.Open() {
		tasks, covered = decisionTasks(c, a)
		tasks = append(tasks, progressTasks(c.Policy, a, verdict)...)
	}
	if a.IsLive() {
		tasks, covered = watchedEvidenceTasks(c, a)
	}
	tasks = append(tasks, findingTasks(c, f)...)
	covered = append(covered, string(rules.BlockRetest))
	for _, b := range verdict.Blockers {
		isOurs := b.WaitingOn == rules.Security && readiness.NeedsAction(f, b)
		mayAct := b.Kind != rules.BlockNoOwner || c.Caller.Role == tools.Admin
		if isOurs && mayAct && !slices.Contains(covered, b.About) {
			tasks = append(tasks, Task{Kind: store.TaskBlocker, Since: b.Since, Blocker: &b})
		}
	}
	if a.Status.Open() && f.Version.Name != f.Product.Version && !verdict.Ready {
		tasks = append(tasks, Task{Kind: store.TaskLeftBehind, Since: a.OpenedAt})
	}

	for i := range tasks {
		tasks[i].ProductVersion = tools.ProductVersionOf(f)
		tasks[i].Seen = tools.SeenOf(c, f.Product)
	}
	return tasks
}

// decisionTasks lists the evidence and the waivers that await a decision, and names their requirements.
func decisionTasks(c *tools.Context, a *rules.Assessment) (tasks []Task, requirements []string) {
	carried := Task{Kind: store.TaskCarried}
	for _, item := range a.Unreviewed() {
		requirements = append(requirements, item.Type)
		submission := review.SubmissionOf(c.Policy, item)
		if item.CarriedFrom != "" {
			carried.Since = item.Submitted.At
			carried.Submissions = append(carried.Submissions, submission)
			continue
		}
		one := []review.Submission{submission}
		tasks = append(tasks, Task{Kind: store.TaskEvidence, Since: item.Submitted.At, Submissions: one})
	}
	if len(carried.Submissions) > 0 {
		tasks = append(tasks, carried)
	}

	for _, w := range a.Waivers {
		if !w.Pending(c.Now) {
			continue
		}
		requirements = append(requirements, w.Requirement)
		waiver := &review.Waiver{Waiver: w, Title: c.Policy.Title(w.Requirement)}
		tasks = append(tasks, Task{Kind: store.TaskWaiver, Since: w.Requested.At, Waiver: waiver})
	}
	return tasks, requirements
}

// progressTasks lists the steps that block nothing, but happen only if a reviewer takes them.
func progressTasks(policy *rules.Policy, a *rules.Assessment, verdict rules.Verdict) []Task {
	readyAt := later(a.OpenedAt, a.ReadyAt)
	if len(verdict.Outstanding()) == 0 {
		return []Task{signOffTask(policy, verdict, readyAt)}
	}

	start := Task{Kind: store.TaskStart, Since: readyAt}
	finish := Task{Kind: store.TaskFinish}
	for _, s := range verdict.Services {
		blocks := slices.ContainsFunc(verdict.Blockers, func(b rules.Blocker) bool { return b.About == s.Name })
		if s.Met() || blocks {
			continue
		}
		if s.Record.Status == rules.ServiceRunning {
			finish.Services = append(finish.Services, s.Name)
			finish.Since = later(finish.Since, s.Record.Changed.At)
		} else if verdict.Ready {
			start.Services = append(start.Services, s.Name)
		}
	}
	return slices.DeleteFunc([]Task{start, finish}, func(task Task) bool { return len(task.Services) == 0 })
}

func signOffTask(policy *rules.Policy, verdict rules.Verdict, readyAt time.Time) Task {
	task := Task{Kind: store.TaskSignOff, Since: readyAt, Coverage: verdict.Coverage}
	for _, s := range verdict.Services {
		task.Since = later(task.Since, s.Record.Changed.At)
	}
	for _, w := range verdict.Waivers() {
		task.Waived = append(task.Waived, policy.Title(w.Requirement))
	}
	return task
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
