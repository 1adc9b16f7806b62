package queue

// This file puts security's tasks in order. It needs only their agendas, so nothing is loaded that is not shown.

import (
	"cmp"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/task"
)

// dueSoon is how near a target date must be to put an assessment's tasks ahead of older ones.
const dueSoon = 7 * rules.Day

// A group is tasks of one assessment, oldest first. It has at least one.
type group struct {
	assessmentID string
	assignee     rules.Person
	tasks        []queuedTask

	// These give its place. They stay as they are when it is cut down to some of its tasks.
	isLate     bool
	targetDate string
	since      time.Time
	number     int
}

// A queuedTask is a task that has not been loaded.
type queuedTask struct {
	id        store.TaskID
	since     time.Time
	forAdmins bool
	stopped   bool
	overdue   bool
}

// groupOf returns the tasks of an agenda that the caller's role can do, or nil if there are none.
// Of two groups that have waited as long, the one with the lower number comes first.
func groupOf(c *tools.Context, agenda *task.Agenda, number int) *group {
	g := &group{
		assessmentID: agenda.AssessmentID,
		assignee:     agenda.Assignee,
		targetDate:   agenda.TargetDate,
		number:       number,
		tasks:        make([]queuedTask, 0, len(agenda.Items)),
	}
	for i, stretch := range agenda.Timing(c).Times {
		item := agenda.Items[i]
		if item.ForAdmins && c.Caller.Role != tools.Admin {
			continue
		}
		t := queuedTask{id: item.TaskID, since: item.Since, forAdmins: item.ForAdmins}
		t.stopped = stretch.Stopped
		t.overdue = stretch.IsOverdue(c.Now)
		g.tasks = append(g.tasks, t)
		g.isLate = g.isLate || t.overdue
	}
	if len(g.tasks) == 0 {
		return nil
	}
	slices.SortStableFunc(g.tasks, func(a, b queuedTask) int { return a.since.Compare(b.since) })
	g.since = g.tasks[0].since
	return g
}

// only returns the group with just the tasks to keep, or nil if there are none.
func (g *group) only(keep func(queuedTask) bool) *group {
	if !slices.ContainsFunc(g.tasks, keep) {
		return nil
	}
	return g.with(slices.DeleteFunc(slices.Clone(g.tasks), func(t queuedTask) bool { return !keep(t) }))
}

func (g *group) with(tasks []queuedTask) *group {
	part := *g
	part.tasks = tasks
	return &part
}

// A line is groups in the order in which they are to be done.
type line []*group

// add appends g unless it is nil.
func (l *line) add(g *group) {
	if g != nil {
		*l = append(*l, g)
	}
}

// sort puts first the assessments in which security is overdue. Within those and within the others, it puts first
// those whose target date is near or past, by that date, and then those with the oldest task.
func (l line) sort(now time.Time) {
	horizon := now.Add(dueSoon).Format(time.DateOnly)
	dueDate := func(g *group) string {
		if g.targetDate == "" || g.targetDate > horizon {
			return "later" // sorts after every date
		}
		return g.targetDate
	}
	slices.SortFunc(l, func(a, b *group) int {
		switch {
		case a.isLate && !b.isLate:
			return -1
		case b.isLate && !a.isLate:
			return 1
		default:
			return cmp.Or(cmp.Compare(dueDate(a), dueDate(b)), a.since.Compare(b.since), a.number-b.number)
		}
	})
}

// byAssignee divides the tasks by who has their assessment. The caller's and those that nobody has are sorted.
// A task for admins is nobody's, unless its assessment is the caller's.
func (l line) byAssignee(c *tools.Context) (mine, unassigned line, otherTasks int) {
	for _, g := range l {
		switch {
		case g.assignee.Is(c.Caller.Person):
			mine.add(g)
		case g.assignee.IsZero():
			unassigned.add(g)
		default:
			unassigned.add(g.only(func(t queuedTask) bool { return t.forAdmins }))
		}
	}
	now := c.Now.In(c.Zone)
	mine.sort(now)
	unassigned.sort(now)
	return mine, unassigned, l.taskCount() - mine.taskCount() - unassigned.taskCount()
}

func (l line) taskCount() int { return l.count(func(queuedTask) bool { return true }) }

func (l line) count(counts func(queuedTask) bool) int {
	count := 0
	for _, g := range l {
		for _, t := range g.tasks {
			if counts(t) {
				count++
			}
		}
	}
	return count
}

// page returns a page of the tasks. Its first and last groups may be cut short.
func (l line) page(page store.Page) line {
	var part line
	for _, g := range l {
		if page.Limit == 0 {
			break
		}
		if page.Offset >= len(g.tasks) {
			page.Offset -= len(g.tasks)
			continue
		}
		tasks := tools.PageOf(g.tasks, page)
		part.add(g.with(tasks))
		page = store.Page{Limit: page.Limit - len(tasks)}
	}
	return part
}
