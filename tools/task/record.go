package task

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// Record brings the record of a product's turns and tasks up to date. It also unassigns an assignee who has come
// to own the product. The gate calls it after every write to one.
func Record(c *tools.Context, productID string) error {
	active, err := c.ActiveOf(productID)
	if err != nil {
		return err
	}
	for _, f := range active {
		timing, err := TimingNow(c, f)
		if err != nil {
			return err
		}
		if err := timing.save(c, f); err != nil {
			return err
		}
		if err := releaseIfOwner(c, f); err != nil {
			return err
		}
	}

	left, err := c.LeftRunning(productID)
	if err != nil {
		return err
	}
	for _, f := range left {
		if err := endClock(c, f); err != nil {
			return err
		}
	}
	return nil
}

// TimingNow times the tasks of f's assessment.
func TimingNow(c *tools.Context, f rules.Facts) (Timing, error) {
	_, agenda, err := LoadAgenda(c, f)
	if err != nil {
		return Timing{}, err
	}
	return agenda.Timing(c), nil
}

// outcomeOf returns the outcome of a task that the running call has ended.
func outcomeOf(c *tools.Context, f rules.Facts, kind store.TaskKind) store.TaskOutcome {
	isByReviewer := c.Caller.Role >= tools.Reviewer && !c.Caller.Is(tools.System("").Person)
	isDealtWith := !f.Assessment.IsOver() || kind == store.TaskLeftBehind || kind == store.TaskAnswer
	if !isByReviewer || !isDealtWith || f.Product.IsRetired() {
		return store.TaskDropped
	}
	return store.TaskDone
}

// endClock ends the turn and the tasks of an assessment that can need no more action.
func endClock(c *tools.Context, f rules.Facts) error {
	a := f.Assessment
	recorded, err := c.OpenTaskTimes(a.ID)
	if err != nil {
		return err
	}
	for _, t := range recorded {
		if err := c.CloseTaskTime(t.TaskID, outcomeOf(c, f, t.Kind)); err != nil {
			return err
		}
	}
	return c.SetClock(a, rules.Clock{StartedAt: a.Clock.StartedAt})
}

func (t Timing) save(c *tools.Context, f rules.Facts) error {
	a := f.Assessment
	if t.IsRecorded {
		return nil
	}
	for _, id := range t.ended {
		if err := c.CloseTaskTime(id, outcomeOf(c, f, id.Kind)); err != nil {
			return err
		}
	}
	for _, id := range t.changed {
		if err := c.CloseTaskTime(id, ""); err != nil {
			return err
		}
	}
	for _, stretch := range t.opened {
		if err := c.OpenTaskTime(stretch); err != nil {
			return err
		}
	}
	return c.SetClock(a, t.Clock)
}
