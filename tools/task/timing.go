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
	// IsRecorded is true if the record is up to date. That depends on neither the time nor the time zone.
	IsRecorded bool

	// ended are the recorded tasks that are over, and changed are the stretches that give way to another.
	ended, changed []store.TaskID
	// opened are those of Times that the record lacks.
	opened []store.TaskTime
}

// Timing times the agenda's tasks. It changes nothing.
func (a *Agenda) Timing(c *tools.Context) Timing {
	timing := Timing{Times: make([]store.TaskTime, 0, len(a.Items))}
	unmatched := slices.Clone(a.Recorded)
	for _, t := range a.Items {
		var last, next store.TaskTime
		if i := indexOfStretch(unmatched, t, a.Items); i >= 0 {
			last = unmatched[i]
			unmatched = slices.Delete(unmatched, i, i+1)
			next = carryOn(c, last, t, a.IsStopped)
		} else {
			next = a.begin(c, t)
		}
		timing.add(last, next)
	}
	for _, over := range unmatched {
		timing.ended = append(timing.ended, over.TaskID)
	}
	timing.Clock = a.clockOf(c, timing.Times)
	timing.IsRecorded = len(timing.ended)+len(timing.opened) == 0 && timing.Clock == a.Clock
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
func indexOfStretch(recorded []store.TaskTime, t Item, all []Item) int {
	if i := slices.IndexFunc(recorded, func(r store.TaskTime) bool { return r.TaskID == t.TaskID }); i >= 0 {
		if t.hasMovedOn(recorded[i]) {
			return -1
		}
		return i
	}
	return slices.IndexFunc(recorded, func(r store.TaskTime) bool {
		isStillToDo := slices.ContainsFunc(all, func(other Item) bool { return other.TaskID == r.TaskID })
		return r.Requirement != "" && r.Requirement == t.Requirement && !isStillToDo
	})
}

// hasMovedOn reports whether a task for many things is now about later ones than when it was recorded.
// That is so after an update of a running test, or a decision on the oldest finding.
func (t Item) hasMovedOn(recorded store.TaskTime) bool {
	isForMany := t.Kind == store.TaskFinish || t.Kind == store.TaskRetest || t.Kind == store.TaskSuppressions
	return isForMany && t.Since.UnixMilli() > recorded.Began.UnixMilli()
}

// begin starts a task's clock now. In an assessment that was never timed, as after an upgrade, it starts when the
// facts say that the task did. If that makes it overdue at once, the admins are not told.
func (a *Agenda) begin(c *tools.Context, t Item) store.TaskTime {
	began := c.Now
	if a.Clock.StartedAt.IsZero() {
		began = later(a.OpenedAt, t.Since)
	}
	stretch := store.TaskTime{
		TaskID:      t.TaskID,
		Requirement: t.Requirement,
		Began:       began,
		Due:         rules.AddWorkingDays(began, c.Policy.ReviewWithinDays, c.Zone),
	}
	if stretch.IsOverdue(c.Now) {
		stretch.Told = stretch.Due
	}
	stretch.Stopped = a.IsStopped
	return stretch
}

// carryOn returns the stretch that follows the recorded one, or that one itself if nothing has changed.
// When a stop ends, the due time moves by the working days that ended during it, unless it had passed before.
func carryOn(c *tools.Context, recorded store.TaskTime, t Item, isStopped bool) store.TaskTime {
	next := recorded
	next.TaskID = t.TaskID
	next.Stopped = isStopped
	if next != recorded && recorded.Stopped && recorded.Since.Before(recorded.Due) {
		lastDay := recorded.Due.Add(-time.Second)
		next.Due = rules.AddWorkingDays(lastDay, rules.WorkingDaysEnded(recorded.Since, c.Now, c.Zone), c.Zone)
	}
	return next
}

func (a *Agenda) clockOf(c *tools.Context, times []store.TaskTime) rules.Clock {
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
	case !a.IsOpen:
	case clock.Due.IsZero():
		clock.Turn = rules.Team
	default:
		clock.Turn = rules.Security
	}
	return clock
}
