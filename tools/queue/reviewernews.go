package queue

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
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
	all, err := tasksFor(c, assessments)
	if err != nil {
		return err
	}
	all = slices.DeleteFunc(all, func(t timedTask) bool {
		_, hasChangedHands := handedBy[t.AssessmentID]
		return !hasChangedHands && !named[t.TaskID]
	})
	mine, unassigned, _ := byAssignee(c, all)
	tasks := slices.Concat(mine, unassigned)
	n.Total = len(tasks)
	n.Tasks, err = describeTasks(c, tools.PageOf(tasks, store.Page{Limit: maxNewsTasks}))
	if err != nil {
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
