package queue

import (
	"encoding/json"
	"maps"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/task"
)

// A Loss is an assessment that has left a reviewer's queue: it has changed hands, or its product has been retired.
type Loss struct {
	tools.ProductVersion
	Event store.Event `json:"event"`
	// From is the reviewer who had it.
	From rules.Person `json:"from"`
}

// lossesIn lists the losses in a batch of notices, but for those that have been undone since.
func lossesIn(c *tools.Context, batch map[string][]store.Notice) ([]Loss, error) {
	var losses []Loss
	for _, productID := range slices.Sorted(maps.Keys(batch)) {
		ofProduct, err := lossesOf(c, batch[productID])
		if err != nil {
			return nil, err
		}
		losses = append(losses, ofProduct...)
	}
	isUndone := func(loss Loss) bool { return !loss.Retired && loss.Assignee.Is(loss.From) }
	return slices.DeleteFunc(losses, isUndone), nil
}

// lossesOf reads one product's notices. Nobody has lost what they were handed in the same batch, and never heard of.
func lossesOf(c *tools.Context, notices []store.Notice) ([]Loss, error) {
	var losses []Loss
	var handed []task.Assigned
	for _, n := range notices {
		if n.Task.Kind != store.NoTask && n.Task.Kind != store.EveryTask {
			continue
		}
		event, assigned, err := assignmentOf(c, n)
		if err != nil {
			return nil, err
		}
		if n.Task.Kind == store.EveryTask {
			handed = append(handed, assigned)
			continue
		}

		f, err := c.Assessment(n.Task.AssessmentID)
		if err != nil {
			return nil, err
		}
		from := assigned.From
		if event.Kind == store.EventRetirement {
			from = f.Assessment.Assignee
		}
		isUnheardOf := func(a task.Assigned) bool { return a.AssessmentID == f.Assessment.ID && a.To.Is(from) }
		if !from.IsZero() && !slices.ContainsFunc(handed, isUnheardOf) {
			losses = append(losses, Loss{ProductVersion: tools.ProductVersionOf(f), Event: event, From: from})
		}
	}
	return losses, nil
}

// assignmentOf returns a notice's event, and its facts if it is a change of assignee that no redaction has erased.
func assignmentOf(c *tools.Context, n store.Notice) (store.Event, task.Assigned, error) {
	event, _, err := eventOf(c, n)
	if err != nil || event.Kind != store.EventAssignee || len(event.Fields) == 0 {
		return event, task.Assigned{}, err
	}
	var assigned task.Assigned
	if err := json.Unmarshal(event.Fields, &assigned); err != nil {
		return store.Event{}, task.Assigned{}, err
	}
	return event, assigned, nil
}

// addLosses adds the assessments that others have taken out of the caller's queue.
func (n *News) addLosses(c *tools.Context, batch map[string][]store.Notice) error {
	losses, err := lossesIn(c, batch)
	if err != nil || c.Caller.Role < tools.Reviewer {
		return err
	}
	losses = slices.DeleteFunc(losses, func(loss Loss) bool {
		return !loss.From.Is(c.Caller.Person) || loss.Event.By.Is(c.Caller.Person)
	})
	n.Lost = tools.PageOf(losses, store.Page{Limit: maxNewsProducts})
	n.LostTotal = len(losses)
	return nil
}

func lostLines(n News) []card.Line {
	lines := card.Lines(n.Lost, func(loss Loss) card.Line {
		line := readiness.DrawEvent(loss.Event)
		line.Text = slices.Insert(line.Text, 0, card.Plain(card.Clip(loss.Title(), 80)+" · "))
		return line
	})
	if more := n.LostTotal - len(n.Lost); more > 0 {
		lines = append(lines, card.FaintLine("And "+card.Count(more, "more assessment")+"."))
	}
	return lines
}
