// Package task works out what security has to do in an assessment, and keeps the time.
//
// Tasks are computed from the facts. Their times are stored: after each write, [Record] compares the tasks
// with the open rows of the record, and notes which have begun, stopped or ended.
package task

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/patch"
	"prodsec/tools/readiness"
)

// A Task is one thing that security has to do.
type Task struct {
	Item

	// The kind says which of these is set.
	Evidence []rules.Evidence
	Waiver   *rules.Waiver
	Blocker  *rules.Blocker
	Services []string
	Findings int
	Patch    *patch.Plan
	Request  *rules.Request
	// Behind counts the pipeline's SBOMs that wait behind this one, and are no tasks yet.
	Behind int
	// Verdict is the one that a sign-off, or a patch release, would rest on.
	Verdict *rules.Verdict
}

// List returns security's tasks in f's assessment, which must be one of [store.Tx.Active].
func List(c *tools.Context, f rules.Facts) ([]Task, error) {
	plan, err := patch.Due(c, f)
	if err != nil {
		return nil, err
	}
	return ListFrom(f, c.Policy.Evaluate(f, c.Now), plan, c.Now), nil
}

// ListFrom is [List] for a caller who has the verdict on f, and what [patch.Due] returns for it.
func ListFrom(f rules.Facts, verdict rules.Verdict, plan *patch.Plan, now time.Time) []Task {
	var tasks []Task
	if !f.Assessment.IsOver() {
		tasks = ownTasks(f, verdict, now)
	}
	for _, q := range rules.Awaiting(f.OpenQuestions(), rules.Security) {
		tasks = append(tasks, newTask(store.TaskAnswer, q.ID, q.Since))
	}
	if plan != nil {
		isNeedless := func(t Task) bool { return t.Kind == store.TaskStart || t.Kind == store.TaskLeftBehind }
		tasks = slices.DeleteFunc(tasks, isNeedless)
		approve := newTask(store.TaskPatch, "", f.Assessment.OpenedAt)
		approve.Patch = plan
		approve.Verdict = &plan.Verdict
		tasks = append(tasks, approve)
	}
	for i := range tasks {
		tasks[i].AssessmentID = f.Assessment.ID
	}
	return tasks
}

func newTask(kind store.TaskKind, about string, since time.Time) Task {
	return Task{Item: Item{TaskID: store.TaskID{Kind: kind, About: about}, Since: since}}
}

// ownTasks lists the tasks of an open or live assessment, but for its questions and its patch release.
func ownTasks(f rules.Facts, verdict rules.Verdict, now time.Time) []Task {
	a := f.Assessment
	tasks := foldScopes(evidenceTasks(a))
	if a.Status.Open() {
		tasks = append(tasks, waiverTasks(a, now)...)
		tasks = append(tasks, progressTasks(a, verdict)...)
	}
	tasks = append(tasks, findingTasks(f, now)...)
	for _, b := range verdict.Blockers {
		isOurs := b.WaitingOn == rules.Security && readiness.NeedsAction(f, b)
		hasTask := slices.ContainsFunc(tasks, func(t Task) bool { return t.covers(b) })
		if isOurs && !hasTask && b.Kind != rules.BlockRetest {
			resolve := newTask(store.TaskBlocker, b.About, b.Since)
			resolve.Blocker = &b
			resolve.ForAdmins = b.Kind == rules.BlockNoOwner
			tasks = append(tasks, resolve)
		}
	}
	if a.Status.Open() && f.Version.Name != f.Product.Version && !verdict.Ready {
		tasks = append(tasks, newTask(store.TaskLeftBehind, "", a.OpenedAt))
	}
	if request, isOpen := a.OpenRequest(); isOpen {
		answer := newTask(store.TaskRequest, "", request.Asked.At)
		answer.Request = &request
		tasks = append(tasks, answer)
	}
	return tasks
}

// covers reports whether the task is about the blocker's requirement.
func (t Task) covers(b rules.Blocker) bool {
	switch t.Kind {
	case store.TaskWaiver:
		return t.Waiver.Requirement == b.About
	case store.TaskBlocker:
		return t.About == b.About
	default:
		return slices.ContainsFunc(t.Evidence, func(e rules.Evidence) bool { return e.Type == b.About })
	}
}

// evidenceTasks lists the evidence that awaits a decision. Of a live version, that is only its SBOMs and VEX files.
func evidenceTasks(a *rules.Assessment) []Task {
	var tasks []Task
	carried := newTask(store.TaskCarried, "", time.Time{})
	for _, item := range a.Unreviewed() {
		switch {
		case a.Status.Open() && item.CarriedFrom != "":
			carried.Since = item.Submitted.At
			carried.Evidence = append(carried.Evidence, item)
		case a.Status.Open(), a.IsLive() && item.IsWatched():
			review := newTask(store.TaskEvidence, item.ID, item.Submitted.At)
			review.Requirement = item.Type
			review.Evidence = []rules.Evidence{item}
			tasks = append(tasks, review)
		}
	}
	if len(carried.Evidence) > 0 {
		tasks = append(tasks, carried)
	}
	return tasks
}

func waiverTasks(a *rules.Assessment, now time.Time) []Task {
	var tasks []Task
	for _, w := range a.Waivers {
		if w.Pending(now) {
			decide := newTask(store.TaskWaiver, w.ID, w.Requested.At)
			decide.Waiver = &w
			tasks = append(tasks, decide)
		}
	}
	return tasks
}

// progressTasks lists the steps that block nothing, but happen only if a reviewer takes them.
func progressTasks(a *rules.Assessment, verdict rules.Verdict) []Task {
	readyAt := later(a.OpenedAt, a.ReadyAt)
	if len(verdict.Outstanding()) == 0 {
		return []Task{signOffTask(verdict, readyAt)}
	}

	start := newTask(store.TaskStart, "", readyAt)
	finish := newTask(store.TaskFinish, "", time.Time{})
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
	return slices.DeleteFunc([]Task{start, finish}, func(t Task) bool { return len(t.Services) == 0 })
}

func signOffTask(verdict rules.Verdict, readyAt time.Time) Task {
	sign := newTask(store.TaskSignOff, "", readyAt)
	sign.Verdict = &verdict
	for _, s := range verdict.Services {
		sign.Since = later(sign.Since, s.Record.Changed.At)
	}
	return sign
}

// findingTasks has one task for all of a version's retests, and one for all of its suppressions.
func findingTasks(f rules.Facts, now time.Time) []Task {
	var retests, suppressions rules.TestCount
	for _, t := range f.Tests {
		state := t.StateAt(now)
		if state == rules.FindingReportedFixed {
			retests.Add(t.Count, t.ChangedAt)
		}
		if t.Proposed && state.IsOpen() {
			suppressions.Add(t.Count, t.ChangedAt)
		}
	}

	retest := newTask(store.TaskRetest, "", retests.Since)
	retest.Findings = retests.Count
	decide := newTask(store.TaskSuppressions, "", suppressions.Since)
	decide.Findings = suppressions.Count
	return slices.DeleteFunc([]Task{retest, decide}, func(t Task) bool { return t.Findings == 0 })
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
