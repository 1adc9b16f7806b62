package queue

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/task"
)

// A Handover is an assessment that someone has assigned to the reader.
type Handover struct {
	tools.ProductVersion
	By rules.Person `json:"by"`
}

// addReviewerNews adds the tasks that the notices name, if they are still to do, the caller may take them, and no
// other reviewer has their assessment. It also adds the assessments that have been handed to the caller.
func (n *News) addReviewerNews(c *tools.Context, batch map[string][]store.Notice) error {
	named, handedBy, err := readNotices(c, batch)
	if err != nil {
		return err
	}
	assessments, err := namedAssessments(c, batch)
	if err != nil {
		return err
	}
	isNews := func(t queuedTask) bool {
		_, hasChangedHands := handedBy[t.id.AssessmentID]
		return hasChangedHands || named[t.id]
	}
	if err := n.addTasks(c, assessments, isNews); err != nil {
		return err
	}

	var handed []Handover
	for _, f := range assessments {
		by, hasChangedHands := handedBy[f.Assessment.ID]
		if hasChangedHands && f.Assessment.Assignee.Is(c.Caller.Person) {
			handed = append(handed, Handover{ProductVersion: tools.ProductVersionOf(f), By: by})
		}
	}
	n.Handed = tools.PageOf(handed, store.Page{Limit: maxNewsProducts})
	n.HandedTotal = len(handed)
	return nil
}

func (n *News) addTasks(c *tools.Context, assessments []rules.Facts, isNews func(queuedTask) bool) error {
	offLimits, err := c.OffLimits()
	if err != nil || c.Caller.Role < tools.Reviewer {
		return err
	}
	isOffLimits := func(f rules.Facts) bool { return offLimits[f.Assessment.ID] }
	allowed := slices.DeleteFunc(slices.Clone(assessments), isOffLimits)
	loaded := loadedTasks{}
	agendas, err := store.Gather(c.Tx, allowed, func(f rules.Facts) (task.Agenda, error) { return loaded.add(c, f) })
	if err != nil {
		return err
	}

	var all line
	for i := range agendas {
		if g := groupOf(c, &agendas[i], i); g != nil {
			all.add(g.only(isNews))
		}
	}
	mine, unassigned, _ := all.byAssignee(c)
	tasks := slices.Concat(mine, unassigned)
	n.Total = tasks.taskCount()
	n.Tasks, err = describeTasks(c, loaded.of(tasks.page(store.Page{Limit: maxNewsTasks})...))
	return err
}

// readNotices returns the tasks that the notices name, and who last made each assessment change hands, by its id.
// It leaves out what the caller has caused.
func readNotices(
	c *tools.Context, batch map[string][]store.Notice,
) (named map[store.TaskID]bool, handedBy map[string]rules.Person, err error) {
	named = map[store.TaskID]bool{}
	handedBy = map[string]rules.Person{}
	for _, notices := range batch {
		for _, n := range notices {
			event, _, err := eventOf(c, n)
			if err != nil {
				return nil, nil, err
			}
			isOwn := event.By.Is(c.Caller.Person)
			switch {
			case n.Task.Kind == store.EveryTask && isOwn:
				delete(handedBy, n.Task.AssessmentID)
			case n.Task.Kind == store.EveryTask:
				handedBy[n.Task.AssessmentID] = event.By
			case !isOwn && n.Task.Kind != store.NoTask:
				named[n.Task] = true
			}
		}
	}
	return named, handedBy, nil
}
