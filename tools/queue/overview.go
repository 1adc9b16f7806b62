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

// overviewOf picks the next assessment, and shares the rows between the reviewer's own and those that nobody has.
func overviewOf(c *tools.Context, mineTasks, unassignedTasks []timedTask) (*overview, error) {
	mine, unassigned := byAssessment(mineTasks), byAssessment(unassignedTasks)
	next, mine := takeNext(mine)
	if next == nil {
		next, unassigned = takeNext(unassigned)
	}
	described, err := describeTasks(c, next[:min(len(next), maxNextTasks)])
	if err != nil {
		return nil, err
	}

	mineShown := min(len(mine), maxQueueRows-min(len(unassigned), maxQueueRows/2))
	return &overview{
		next:       described,
		nextTotal:  len(next),
		mine:       firstRows(c, mine, mineShown),
		unassigned: firstRows(c, unassigned, maxQueueRows-mineShown),
	}, nil
}

// byAssessment groups sorted tasks, and keeps their order.
func byAssessment(tasks []timedTask) [][]timedTask {
	var groups [][]timedTask
	for i, t := range tasks {
		if i == 0 || tasks[i-1].AssessmentID != t.AssessmentID {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], t)
	}
	return groups
}

// takeNext removes the first assessment in which security is not waiting for the team's answer.
func takeNext(groups [][]timedTask) (next []timedTask, rest [][]timedTask) {
	i := slices.IndexFunc(groups, func(tasks []timedTask) bool { return !dueOf(tasks).IsZero() })
	if i < 0 {
		return nil, groups
	}
	next = groups[i]
	return next, slices.Delete(groups, i, i+1)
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

func firstRows(c *tools.Context, groups [][]timedTask, count int) queueRows {
	rows := queueRows{total: len(groups)}
	for _, tasks := range groups[:min(len(groups), count)] {
		row := queueRow{ProductVersion: tools.ProductVersionOf(*tasks[0].facts), due: dueOf(tasks)}
		for _, t := range tasks {
			row.tasks = append(row.tasks, briefly(c, t))
		}
		rows.shown = append(rows.shown, row)
	}
	return rows
}

func briefly(c *tools.Context, t timedTask) string {
	if t.Blocker != nil {
		return t.Blocker.Text
	}
	return card.Capitalized(task.Describe(c.Policy, t.time))
}
