package queue

// This file has the queue's parts of the index of standings.

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/store/codec"
	"prodsec/tools"
	"prodsec/tools/patch"
	"prodsec/tools/task"
)

// An indexedAgenda is an agenda with the number of its assessment.
type indexedAgenda struct {
	task.Agenda
	number int
}

// agendas has each active assessment that has a task, or whose record is out of date.
var agendas = tools.NewIndex("agendas", buildAgendas, codeAgenda)

func buildAgendas(c *tools.Context, versions []tools.IndexedVersion) ([]indexedAgenda, error) {
	canPatch := slices.ContainsFunc(versions, func(v tools.IndexedVersion) bool { return v.Assessment.IsLive() })
	var all []indexedAgenda
	for _, v := range versions {
		if !v.Active {
			continue
		}
		var plan *patch.Plan
		if canPatch {
			var err error
			plan, err = patch.Due(c, v.Facts)
			if err != nil {
				return nil, err
			}
		}
		agenda := task.AgendaOf(v.Facts, task.ListFrom(v.Facts, v.Verdict, plan, c.Now), v.TaskTimes)
		if len(agenda.Items) > 0 || !agenda.Timing(c).IsRecorded {
			all = append(all, indexedAgenda{Agenda: agenda, number: v.Number})
		}
	}
	return all, nil
}

func codeAgenda(c *codec.Coder, a *indexedAgenda) {
	c.Int(&a.number)
	c.String(&a.AssessmentID)
	tools.CodePerson(c, &a.Assignee)
	c.String(&a.TargetDate)
	c.Time(&a.OpenedAt)
	c.Bool(&a.IsOpen)
	c.Bool(&a.IsStopped)
	c.Time(&a.Clock.StartedAt)
	codec.Text(c, &a.Clock.Turn)
	c.Time(&a.Clock.Due)
	codec.List(c, &a.Items, codeItem)
	codec.List(c, &a.Recorded, codeOpenStretch)
}

func codeTaskID(c *codec.Coder, id *store.TaskID) {
	c.String(&id.AssessmentID)
	codec.Text(c, &id.Kind)
	c.String(&id.About)
}

func codeItem(c *codec.Coder, item *task.Item) {
	codeTaskID(c, &item.TaskID)
	c.Time(&item.Since)
	c.String(&item.Requirement)
	c.Bool(&item.ForAdmins)
}

// codeOpenStretch leaves out what only a stretch that has ended has.
func codeOpenStretch(c *codec.Coder, t *store.TaskTime) {
	codeTaskID(c, &t.TaskID)
	c.String(&t.Requirement)
	c.Time(&t.Began)
	c.Time(&t.Due)
	c.Bool(&t.Stopped)
	c.Time(&t.Since)
	c.Time(&t.Told)
}

// indexedTasks returns the tasks that the caller may take, whoever has them, in no order.
func indexedTasks(c *tools.Context, offLimits map[string]bool) (line, error) {
	var all line
	err := agendas.Each(c, func(_ string, entries []indexedAgenda) {
		for i := range entries {
			if a := &entries[i]; !offLimits[a.AssessmentID] {
				all.add(groupOf(c, &a.Agenda, a.number))
			}
		}
	})
	if err != nil {
		return nil, err
	}
	return all, nil
}

// ranks has one entry for each product.
var ranks = tools.NewIndex("ranks", buildRank, codeRank)

func buildRank(c *tools.Context, versions []tools.IndexedVersion) ([]rank, error) {
	var (
		current tools.IndexedVersion
		earlier []rules.Facts
	)
	for _, v := range slices.Backward(versions) {
		switch {
		case v.Current:
			current = v
		case v.EarlierSignOff:
			earlier = append(earlier, v.Facts)
		}
	}
	owned, err := ownedOf(c, current.Facts, current.Verdict, earlier)
	if err != nil {
		return nil, err
	}
	return []rank{owned.rank()}, nil
}

func codeRank(c *codec.Coder, r *rank) {
	c.Int((*int)(&r.urgency))
	c.String(&r.targetDate)
	c.Int(&r.owed)
}
