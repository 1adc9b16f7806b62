package queuetest

import (
	"cmp"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/readiness"
	"prodsec/tools/task"
)

const (
	productsShown = 5
	// later sorts after every date.
	later = "later"
)

func plainOutline(c *tools.Context) (outline, error) {
	var o outline
	if err := o.addOwned(c); err != nil || c.Caller.Role < tools.Reviewer {
		return o, err
	}
	tasks, err := allTasks(c)
	if err != nil {
		return outline{}, err
	}
	sortTasks(tasks, c.Now.In(c.Zone))
	o.addTasks(c, tasks)
	err = o.addAsked(c, tasks)
	return o, err
}

type plainTask struct {
	task.Task
	assessment *rules.Assessment
	time       store.TaskTime
}

func allTasks(c *tools.Context) ([]plainTask, error) {
	active, err := c.Active()
	if err != nil {
		return nil, err
	}
	var all []plainTask
	for _, f := range active {
		mayTake, err := c.MayApprove(f)
		if err != nil {
			return nil, err
		}
		tasks, agenda, err := task.LoadAgenda(c, f)
		if err != nil {
			return nil, err
		}
		for i, stretch := range agenda.Timing(c).Times {
			if mayTake && (!tasks[i].ForAdmins || c.Caller.Role == tools.Admin) {
				all = append(all, plainTask{Task: tasks[i], assessment: f.Assessment, time: stretch})
			}
		}
	}
	return all, nil
}

// sortTasks keeps an assessment's tasks together, at the place of its oldest.
func sortTasks(tasks []plainTask, now time.Time) {
	slices.SortStableFunc(tasks, func(a, b plainTask) int { return a.Since.Compare(b.Since) })
	place, lateness := map[string]int{}, map[string]int{}
	for i, t := range slices.Backward(tasks) {
		place[t.AssessmentID] = i
		if t.time.IsOverdue(now) {
			lateness[t.AssessmentID] = -1
		}
	}
	nextWeek := now.Add(7 * rules.Day).Format(time.DateOnly)
	date := func(t plainTask) string {
		if target := t.assessment.TargetDate; target != "" && target <= nextWeek {
			return target
		}
		return later
	}
	slices.SortStableFunc(tasks, func(a, b plainTask) int {
		x, y := a.AssessmentID, b.AssessmentID
		return cmp.Or(lateness[x]-lateness[y], cmp.Compare(date(a), date(b)), place[x]-place[y])
	})
}

func (o *outline) addTasks(c *tools.Context, tasks []plainTask) {
	var mine, unassigned []plainTask
	for _, t := range tasks {
		switch {
		case t.assessment.Assignee.Is(c.Caller.Person):
			mine = append(mine, t)
		case t.assessment.Assignee.IsZero(), t.ForAdmins:
			unassigned = append(unassigned, t)
		default:
			o.Counts.Others++
		}
	}
	o.Counts.Mine, o.Counts.Unassigned = len(mine), len(unassigned)
	for _, t := range slices.Concat(mine, unassigned) {
		isOverdue := t.time.IsOverdue(c.Now)
		if isOverdue {
			o.Counts.Overdue++
		}
		if t.time.Stopped {
			t.time.Due = time.Time{}
		}
		o.Tasks = append(o.Tasks, taskLine(t.AssessmentID, t.Kind, t.Since, t.time.Due, isOverdue))
	}
}

func (o *outline) addAsked(c *tools.Context, tasks []plainTask) error {
	askedByCaller, err := c.ConversationsAskedBy(c.Caller.Person)
	if err != nil {
		return err
	}
	var asked []rules.Product
	err = c.LoadEach(store.ProductList(), func(f rules.Facts) {
		p, assignee := f.Product, tools.ProductVersionOf(f).Assignee
		p.OpenQuestions = slices.DeleteFunc(p.OpenQuestions, func(q rules.OpenQuestion) bool {
			isTask := func(t plainTask) bool { return t.Kind == store.TaskAnswer && t.About == q.ID }
			isForAnyone := q.WaitingOn == rules.Security && assignee.IsZero()
			concernsCaller := isForAnyone || askedByCaller[q.ID] || assignee.Is(c.Caller.Person)
			return !concernsCaller || slices.ContainsFunc(tasks, isTask)
		})
		if len(p.OpenQuestions) > 0 && c.PartyIn(p) == rules.Security {
			asked = append(asked, p)
		}
	})
	owed := func(p rules.Product) int { return len(rules.Awaiting(p.OpenQuestions, rules.Security)) }
	slices.SortStableFunc(asked, func(a, b rules.Product) int {
		return cmp.Or(owed(b)-owed(a), a.OpenQuestions[0].Since.Compare(b.OpenQuestions[0].Since))
	})
	o.AskedTotal = len(asked)
	o.Asked = tools.Convert(asked[:min(len(asked), productsShown)], func(p rules.Product) string { return p.ID })
	return err
}

type plainOwned struct {
	id, target    string
	urgency, owed int
}

func (o *outline) addOwned(c *tools.Context) error {
	products, err := c.OwnedBy(c.Caller.Person)
	if err != nil {
		return err
	}
	owned, err := store.Gather(c.Tx, products, func(f rules.Facts) (plainOwned, error) { return ownedOf(c, f) })
	if err != nil {
		return err
	}
	slices.SortStableFunc(owned, func(a, b plainOwned) int {
		return cmp.Or(a.urgency-b.urgency, cmp.Compare(a.target, b.target), b.owed-a.owed)
	})
	o.OwnedTotal = len(owned)
	o.Owned = tools.Convert(owned[:min(len(owned), productsShown)], func(p plainOwned) string { return p.id })
	return nil
}

func ownedOf(c *tools.Context, f rules.Facts) (plainOwned, error) {
	current, err := readiness.WithPatchDue(c, f, readiness.Actionable(f, c.Policy.Evaluate(f, c.Now)))
	if err != nil {
		return plainOwned{}, err
	}
	earlier, err := c.EarlierLiveVersions(f.Product.ID)
	if err != nil {
		return plainOwned{}, err
	}
	onEarlier := 0
	for _, live := range earlier {
		onEarlier += owedByTeam(readiness.Actionable(live, c.Policy.Evaluate(live, c.Now)))
	}

	v := tools.ProductVersionOf(f)
	isOpen := f.Assessment != nil && v.Status.Open()
	p := plainOwned{id: v.ProductID, target: later}
	p.owed = owedByTeam(current) + onEarlier + len(rules.Awaiting(f.Product.OpenQuestions, rules.Team))
	if isOpen {
		p.target = cmp.Or(v.TargetDate, later)
	}
	switch {
	case p.owed == 0:
		p.urgency = 3
	case v.Status == rules.StatusComplete, onEarlier > 0:
		p.urgency = 0
	case isOpen:
		p.urgency = 1
	default:
		p.urgency = 2
	}
	return p, nil
}

func owedByTeam(blockers []rules.Blocker) int {
	return len(slices.DeleteFunc(blockers, func(b rules.Blocker) bool { return b.WaitingOn != rules.Team }))
}
