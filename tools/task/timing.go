package task

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// A Timing is an assessment's clock and the times of its tasks as they are now, and how the record differs from that.
type Timing struct {
	Clock rules.Clock
	// Times has one for each task, in their order.
	Times []store.TaskTime

	// ended are the recorded tasks that are over, and changed are the stretches that give way to another.
	ended, changed []store.TaskID
	// opened are those of Times that the record lacks.
	opened []store.TaskTime
}

// TimingOf times the tasks of f's assessment. recorded are its open stretches. It changes nothing.
func TimingOf(c *tools.Context, f rules.Facts, tasks []Task, recorded []store.TaskTime) Timing {
	a := f.Assessment
	// Only a question stops a clock. A task that needs the team's evidence or fix does not exist until it has come.
	isStopped := f.AwaitsAnswerFrom(rules.Team)
	var timing Timing
	unmatched := slices.Clone(recorded)
	for _, t := range tasks {
		var last store.TaskTime
		next := begin(c, a, t)
		if i := indexOfStretch(unmatched, t, tasks); i >= 0 {
			last = unmatched[i]
			unmatched = slices.Delete(unmatched, i, i+1)
			next = carryOn(c, last, t, isStopped)
		}
		next.Stopped = isStopped
		timing.add(last, next)
	}
	for _, over := range unmatched {
		timing.ended = append(timing.ended, over.TaskID)
	}
	timing.Clock = clockOf(c, a, timing.Times)
	return timing
}

// add notes a task's stretch. last is the recorded one, or zero.
func (t *Timing) add(last, next store.TaskTime) {
	t.Times = append(t.Times, next)
	if next == last {
		return
	}
	if last.Kind != "" {
		t.changed = append(t.changed, last.TaskID)
	}
	t.opened = append(t.opened, next)
}

// indexOfStretch finds the recorded stretch that t continues. Evidence that has replaced other evidence of its type
// continues that one's, or else a pipeline that uploads every day would never have a review that is due.
func indexOfStretch(recorded []store.TaskTime, t Task, all []Task) int {
	if i := slices.IndexFunc(recorded, func(r store.TaskTime) bool { return r.TaskID == t.TaskID }); i >= 0 {
		if t.hasMovedOn(recorded[i]) {
			return -1
		}
		return i
	}
	return slices.IndexFunc(recorded, func(r store.TaskTime) bool {
		isStillToDo := slices.ContainsFunc(all, func(other Task) bool { return other.TaskID == r.TaskID })
		return r.Requirement != "" && r.Requirement == t.requirement() && !isStillToDo
	})
}

// hasMovedOn reports whether a task for many things is now about later ones than when it was recorded.
// That is so after an update of a running test, or a decision on the oldest finding.
func (t Task) hasMovedOn(recorded store.TaskTime) bool {
	isForMany := t.Kind == store.TaskFinish || t.Kind == store.TaskRetest || t.Kind == store.TaskSuppressions
	return isForMany && t.Since.UnixMilli() > recorded.Began.UnixMilli()
}

func (t Task) requirement() string {
	if t.Kind != store.TaskEvidence {
		return ""
	}
	return t.Evidence[0].Type
}

// begin starts a task's clock now. In an assessment that was never timed, as after an upgrade, it starts when the
// facts say that the task did. If that makes it overdue at once, the admins are not told.
func begin(c *tools.Context, a *rules.Assessment, t Task) store.TaskTime {
	began := c.Now
	if a.Clock.StartedAt.IsZero() {
		began = later(a.OpenedAt, t.Since)
	}
	stretch := store.TaskTime{
		TaskID:      t.TaskID,
		Requirement: t.requirement(),
		Began:       began,
		Due:         rules.AddWorkingDays(began, c.Policy.ReviewWithinDays, c.Zone),
	}
	if stretch.IsOverdue(c.Now) {
		stretch.Told = stretch.Due
	}
	return stretch
}

// carryOn returns the stretch that follows the recorded one, or that one itself if nothing has changed.
// When a stop ends, the due time moves by the working days that ended during it, unless it had passed before.
func carryOn(c *tools.Context, recorded store.TaskTime, t Task, isStopped bool) store.TaskTime {
	next := recorded
	next.TaskID = t.TaskID
	next.Stopped = isStopped
	if next != recorded && recorded.Stopped && recorded.Since.Before(recorded.Due) {
		lastDay := recorded.Due.Add(-time.Second)
		next.Due = rules.AddWorkingDays(lastDay, rules.WorkingDaysEnded(recorded.Since, c.Now, c.Zone), c.Zone)
	}
	return next
}

func clockOf(c *tools.Context, a *rules.Assessment, times []store.TaskTime) rules.Clock {
	clock := rules.Clock{StartedAt: a.Clock.StartedAt}
	if clock.StartedAt.IsZero() {
		clock.StartedAt = c.Now
	}
	for _, t := range times {
		if !t.Stopped && (clock.Due.IsZero() || t.Due.Before(clock.Due)) {
			clock.Due = t.Due
		}
	}
	switch {
	case !a.Status.Open():
	case clock.Due.IsZero():
		clock.Turn = rules.Team
	default:
		clock.Turn = rules.Security
	}
	return clock
}

// IsRecorded reports whether the record of a, from which the timing was made, is up to date.
func (t Timing) IsRecorded(a *rules.Assessment) bool {
	return len(t.ended)+len(t.opened) == 0 && t.Clock == a.Clock
}
