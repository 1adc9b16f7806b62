package queue

import (
	"slices"
	"time"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/task"
)

// How much of the queue the overview shows.
const (
	maxNextTasks = 2
	maxQueueRows = 6
)

// An overview is a reviewer's queue by assessment, cut down to one screen.
type overview struct {
	// next has the first tasks of the assessment to work on now, and nextTotal counts all of its tasks.
	next      []Task
	nextTotal int
	// mine and unassigned are the other assessments.
	mine, unassigned queueRows
}

// queueRows are the first of total assessments.
type queueRows struct {
	shown []queueRow
	total int
}

// A queueRow is one assessment with its tasks in a few words each.
type queueRow struct {
	tools.ProductVersion
	tasks []string
	// due is that of the most urgent task. It is zero while the clock is stopped for the team.
	due time.Time
}

// An overviewPlan has the assessments that an overview shows.
type overviewPlan struct {
	// next has the assessment to work on now, if there is one.
	next                       line
	mine, unassigned           line
	mineTotal, unassignedTotal int
}

// planOverview picks the next assessment, and shares the rows between the reviewer's own and those that nobody has.
func planOverview(mine, unassigned line) overviewPlan {
	next, mine := takeNext(mine)
	if next == nil {
		next, unassigned = takeNext(unassigned)
	}
	mineShown := min(len(mine), maxQueueRows-min(len(unassigned), maxQueueRows/2))
	return overviewPlan{
		next:            next,
		mine:            mine[:mineShown],
		unassigned:      unassigned[:min(len(unassigned), maxQueueRows-mineShown)],
		mineTotal:       len(mine),
		unassignedTotal: len(unassigned),
	}
}

// takeNext removes the first assessment in which security is not waiting for the team's answer.
func takeNext(l line) (next, rest line) {
	isRunning := func(t queuedTask) bool { return !t.stopped }
	i := slices.IndexFunc(l, func(g *group) bool { return slices.ContainsFunc(g.tasks, isRunning) })
	if i < 0 {
		return nil, l
	}
	return line{l[i]}, slices.Concat(l[:i], l[i+1:])
}

func (p overviewPlan) shown() line { return slices.Concat(p.next, p.mine, p.unassigned) }

func (p overviewPlan) describe(c *tools.Context, loaded loadedTasks) (*overview, error) {
	next := loaded.of(p.next...)
	described, err := describeTasks(c, next[:min(len(next), maxNextTasks)])
	if err != nil {
		return nil, err
	}
	rowOf := func(g *group) queueRow { return queueRowOf(c, loaded.of(g)) }
	return &overview{
		next:       described,
		nextTotal:  len(next),
		mine:       queueRows{shown: tools.Convert(p.mine, rowOf), total: p.mineTotal},
		unassigned: queueRows{shown: tools.Convert(p.unassigned, rowOf), total: p.unassignedTotal},
	}, nil
}

// dueOf returns when the most urgent of the tasks is due, or zero if all their clocks are stopped.
func dueOf(tasks []timedTask) time.Time {
	var due time.Time
	for _, t := range tasks {
		if !t.time.Stopped && (due.IsZero() || t.time.Due.Before(due)) {
			due = t.time.Due
		}
	}
	return due
}

func queueRowOf(c *tools.Context, tasks []timedTask) queueRow {
	row := queueRow{ProductVersion: tools.ProductVersionOf(*tasks[0].facts), due: dueOf(tasks)}
	for _, t := range tasks {
		row.tasks = append(row.tasks, briefly(c, t))
	}
	return row
}

func briefly(c *tools.Context, t timedTask) string {
	if t.Blocker != nil {
		return t.Blocker.Text
	}
	return card.Capitalized(task.Describe(c.Policy, t.time))
}
