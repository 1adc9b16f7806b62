package queue

import (
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/task"
)

// A timedTask is a task with its assessment and its time, before the details that only its card needs.
type timedTask struct {
	task.Task
	facts *rules.Facts
	time  store.TaskTime
}

// loadedTasks holds the tasks of the assessments that have been loaded and evaluated for one call.
type loadedTasks map[store.TaskID]timedTask

// loadTasks loads each assessment of the line once.
func loadTasks(c *tools.Context, l line) (loadedTasks, error) {
	ids := tools.Convert(l, func(g *group) string { return g.assessmentID })
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	loaded := loadedTasks{}
	_, err := store.Gather(c.Tx, ids, func(id string) (task.Agenda, error) {
		f, err := c.Assessment(id)
		if err != nil {
			return task.Agenda{}, err
		}
		return loaded.add(c, f)
	})
	if err != nil {
		return nil, err
	}

	isMissing := func(t queuedTask) bool { return loaded[t.id].facts == nil }
	if missing := l.count(isMissing); missing > 0 {
		return nil, fmt.Errorf("%d tasks are in the index and not in their assessments", missing)
	}
	return loaded, nil
}

// add adds the tasks of f's assessment, and returns its agenda.
func (loaded loadedTasks) add(c *tools.Context, f rules.Facts) (task.Agenda, error) {
	tasks, agenda, err := task.LoadAgenda(c, f)
	if err != nil {
		return task.Agenda{}, err
	}
	timing := agenda.Timing(c)
	f.Assessment.Clock = timing.Clock
	for i, t := range tasks {
		loaded[t.TaskID] = timedTask{Task: t, facts: &f, time: timing.Times[i]}
	}
	return agenda, nil
}

// of returns the tasks of the groups, in their order.
func (loaded loadedTasks) of(groups ...*group) []timedTask {
	var tasks []timedTask
	for _, g := range groups {
		for _, t := range g.tasks {
			tasks = append(tasks, loaded[t.id])
		}
	}
	return tasks
}
