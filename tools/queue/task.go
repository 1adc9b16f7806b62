package queue

import (
	"cmp"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
)

// dueSoon is how near a target date puts an assessment's tasks ahead of older ones.
const dueSoon = 7 * rules.Day

// TaskKind says what a reviewer is to do.
type TaskKind string

// The kinds of task.
const (
	TaskEvidence TaskKind = "review_evidence"
	TaskCarried  TaskKind = "review_carried_evidence"
	TaskWaiver   TaskKind = "decide_waiver"
	TaskStart    TaskKind = "start_testing"
	TaskFinish   TaskKind = "finish_testing"
	TaskSignOff  TaskKind = "sign_off"
	// TaskLeftBehind is an assessment that never began, of a version that is no longer current.
	TaskLeftBehind TaskKind = "left_behind"
	// TaskBlocker is any other blocker that waits on security.
	TaskBlocker TaskKind = "blocker"
)

// A Task is one item of security's queue.
type Task struct {
	tools.ProductVersion
	Kind  TaskKind  `json:"kind"`
	Since time.Time `json:"since"`
	tools.Seen
	// One of these is set, as the kind needs.
	Submissions []review.Submission `json:"submissions,omitempty"`
	Waiver      *review.Waiver      `json:"waiver,omitempty"`
	Blocker     *rules.Blocker      `json:"blocker,omitempty"`
	Services    []string            `json:"services,omitempty"`
	// Waived names the requirements on whose waivers a sign-off would rest.
	Waived []string `json:"waived,omitempty"`
	// Coverage and ScopesLeftOut say what else a sign-off would pass over.
	Coverage      *rules.Coverage `json:"sbom_coverage,omitempty"`
	ScopesLeftOut []string        `json:"scopes_left_out,omitempty"`
}

// queueOf lists the tasks that the caller may take: first those whose target date
// is near or past, by that date, and then the oldest.
func queueOf(c *tools.Context, assessments []rules.Facts) ([]Task, error) {
	var queue []Task
	for _, f := range assessments {
		tasks := tasksOf(c, f)
		if len(tasks) == 0 {
			continue
		}
		if may, err := c.MayApprove(f); err != nil {
			return nil, err
		} else if !may {
			continue
		}
		for i := range tasks {
			if err := tasks[i].addWarnings(c, f); err != nil {
				return nil, err
			}
		}
		queue = append(queue, tasks...)
	}
	horizon := c.Now.Add(dueSoon).In(c.Zone).Format(time.DateOnly)
	urgency := func(t Task) string {
		if t.TargetDate == "" || t.TargetDate > horizon {
			return "later"
		}
		return t.TargetDate
	}
	slices.SortStableFunc(queue, func(a, b Task) int { return a.Since.Compare(b.Since) })
	place := map[string]int{} // an assessment's tasks stay together, at the place of its oldest
	for i, t := range slices.Backward(queue) {
		place[t.AssessmentID] = i
	}
	slices.SortStableFunc(queue, func(a, b Task) int {
		return cmp.Or(cmp.Compare(urgency(a), urgency(b)), place[a.AssessmentID]-place[b.AssessmentID])
	})
	return queue, nil
}

// addWarnings adds what a reviewer should know before taking the task.
func (t *Task) addWarnings(c *tools.Context, f rules.Facts) (err error) {
	if t.Kind == TaskSignOff {
		t.ScopesLeftOut, err = review.ScopesLeftOut(c, f)
		return err
	}
	return review.AddPreviews(c, f, t.Submissions)
}

func tasksOf(c *tools.Context, f rules.Facts) (tasks []Task) {
	a, v := f.Assessment, c.Policy.Evaluate(f, c.Now)
	var decisions []string // the requirements whose blockers a task already covers
	if a.Status.Open() {
		tasks, decisions = decisionTasks(c, a)
		tasks = append(tasks, progressTasks(c.Policy, a, v)...)
	}
	for _, b := range v.Blockers {
		mayAct := b.Kind != rules.BlockNoOwner || c.Caller.Role == tools.Admin
		if mayAct && b.WaitingOn == rules.Security && readiness.NeedsAction(f, b) && !slices.Contains(decisions, b.About) {
			tasks = append(tasks, Task{Kind: TaskBlocker, Since: b.Since, Blocker: &b})
		}
	}
	if a.Status.Open() && f.Version.Name != f.Product.Version && !v.Ready {
		tasks = append(tasks, Task{Kind: TaskLeftBehind, Since: a.OpenedAt})
	}
	for i := range tasks {
		tasks[i].ProductVersion, tasks[i].Seen = tools.ProductVersionOf(f), tools.SeenOf(c, f.Product)
	}
	return tasks
}

func decisionTasks(c *tools.Context, a *rules.Assessment) (tasks []Task, requirements []string) {
	carried := Task{Kind: TaskCarried}
	for _, e := range a.Unreviewed() {
		requirements = append(requirements, e.Type)
		if e.CarriedFrom == "" {
			tasks = append(tasks, Task{Kind: TaskEvidence, Since: e.Submitted.At, Submissions: []review.Submission{review.SubmissionOf(c.Policy, e)}})
		} else {
			carried.Since, carried.Submissions = e.Submitted.At, append(carried.Submissions, review.SubmissionOf(c.Policy, e))
		}
	}
	if len(carried.Submissions) > 0 {
		tasks = append(tasks, carried)
	}
	for _, w := range a.Waivers {
		if w.Pending(c.Now) {
			requirements = append(requirements, w.Requirement)
			tasks = append(tasks, Task{Kind: TaskWaiver, Since: w.Requested.At, Waiver: &review.Waiver{Waiver: w, Title: c.Policy.Title(w.Requirement)}})
		}
	}
	return tasks, requirements
}

// progressTasks are what is no blocker, but will not happen unless a reviewer does it.
func progressTasks(policy *rules.Policy, a *rules.Assessment, v rules.Verdict) []Task {
	readyAt := latest(a.OpenedAt, a.ReadyAt)
	start, finish, sign := Task{Kind: TaskStart, Since: readyAt}, Task{Kind: TaskFinish}, Task{Kind: TaskSignOff, Since: readyAt}
	for _, s := range v.Services {
		sign.Since = latest(sign.Since, s.Record.Changed.At)
		switch blocks := slices.ContainsFunc(v.Blockers, func(b rules.Blocker) bool { return b.About == s.Name }); {
		case s.Met() || blocks:
		case s.Record.Status == rules.ServiceRunning:
			finish.Services, finish.Since = append(finish.Services, s.Name), latest(finish.Since, s.Record.Changed.At)
		case v.Ready:
			start.Services = append(start.Services, s.Name)
		}
	}
	if len(v.Outstanding()) == 0 {
		sign.Waived = tools.Convert(v.Waivers(), func(w rules.Waiver) string { return policy.Title(w.Requirement) })
		sign.Coverage = v.Coverage
		return []Task{sign}
	}
	return slices.DeleteFunc([]Task{start, finish}, func(t Task) bool { return len(t.Services) == 0 })
}

func latest(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
