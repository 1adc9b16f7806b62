package queue

import (
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/patch"
	"prodsec/tools/review"
)

// A Task is one item in security's queue.
type Task struct {
	tools.ProductVersion
	Kind  store.TaskKind `json:"kind"`
	Since time.Time      `json:"since"`
	// Due is the end of the last working day that security has. It is zero while the clock is stopped for the team.
	Due     time.Time `json:"due,omitzero"`
	Overdue bool      `json:"overdue"`
	Stopped bool      `json:"stopped,omitempty"`
	tools.Seen

	// The kind says which of these is set.
	Submissions []review.Submission `json:"submissions,omitempty"`
	Waiver      *review.Waiver      `json:"waiver,omitempty"`
	Blocker     *rules.Blocker      `json:"blocker,omitempty"`
	Services    []string            `json:"services,omitempty"`
	Patch       *Patch              `json:"patch,omitempty"`
	Findings    int                 `json:"findings,omitempty"`
	Request     *rules.Request      `json:"request,omitempty"`
	Question    *store.Comment      `json:"question,omitempty"`
	// Behind counts the pipeline's SBOMs that wait behind this one.
	Behind int `json:"behind,omitempty"`

	// Waived has the titles of the requirements on whose waivers a sign-off would rest.
	Waived []string `json:"waived,omitempty"`
	// Coverage and ScopesLeftOut say what else a sign-off would not cover.
	Coverage      *rules.Coverage `json:"sbom_coverage,omitempty"`
	ScopesLeftOut []string        `json:"scopes_left_out,omitempty"`
	Unscanned     patch.Unscanned `json:"unscanned,omitempty"`
	// MassClosures are those of the runs since the last sign-off. See [rules.MassClosures].
	MassClosures []rules.TestRun `json:"mass_closures,omitempty"`
}

// maxTasksWithPassages is the most tasks in a list that quotes their evidence. A longer one has a line for each.
const maxTasksWithPassages = 2

// describeTasks adds to each task what a reviewer should know before taking it.
func describeTasks(c *tools.Context, tasks []timedTask) ([]Task, error) {
	described := make([]Task, len(tasks))
	var (
		pending []review.Pending
		steps   []func() error
	)
	for i, t := range tasks {
		described[i] = describeTask(c, t)
		steps = append(steps, func() error { return described[i].addDetails(c, t) })
		pending = append(pending, review.PendingIn(t.facts, described[i].Submissions)...)
	}

	addChecks := review.AddSummaries
	if len(tasks) <= maxTasksWithPassages && len(pending) <= maxTasksWithPassages {
		addChecks = review.AddExaminations
	}
	steps = append(steps, func() error { return addChecks(c, pending) })
	if err := c.Together(steps...); err != nil {
		return nil, err
	}
	return described, nil
}

func describeTask(c *tools.Context, t timedTask) Task {
	out := Task{
		ProductVersion: tools.ProductVersionOf(*t.facts),
		Kind:           t.Kind,
		Since:          t.Since,
		Overdue:        t.time.IsOverdue(c.Now),
		Stopped:        t.time.Stopped,
		Seen:           tools.SeenOf(c, t.facts.Product),
		Blocker:        t.Blocker,
		Services:       t.Services,
		Findings:       t.Findings,
		Request:        t.Request,
		Behind:         t.Behind,
	}
	if !out.Stopped {
		out.Due = t.time.Due
	}
	for _, item := range t.Evidence {
		out.Submissions = append(out.Submissions, review.SubmissionOf(c.Policy, item))
	}
	if t.Waiver != nil {
		out.Waiver = &review.Waiver{Waiver: *t.Waiver, Title: c.Policy.Title(t.Waiver.Requirement)}
	}
	if t.Verdict != nil {
		out.Coverage = t.Verdict.Coverage
		for _, w := range t.Verdict.Waivers() {
			out.Waived = append(out.Waived, c.Policy.Title(w.Requirement))
		}
	}
	return out
}

// addDetails adds the details that take further queries.
func (t *Task) addDetails(c *tools.Context, from timedTask) error {
	switch t.Kind {
	case store.TaskAnswer:
		return t.addQuestion(c, from.About)
	case store.TaskPatch:
		return t.addPatch(c, from.Patch)
	case store.TaskSignOff:
		return t.addSignOffWarnings(c, *from.facts)
	default:
		return review.AddPreviews(c, *from.facts, t.Submissions)
	}
}

func (t *Task) addSignOffWarnings(c *tools.Context, f rules.Facts) error {
	return c.Together(
		store.Into(&t.ScopesLeftOut, func() ([]string, error) { return review.ScopesLeftOut(c, f) }),
		store.Into(&t.Unscanned, func() (patch.Unscanned, error) { return patch.UnscannedOf(c, f) }),
		store.Into(&t.MassClosures, func() ([]rules.TestRun, error) { return c.MassClosures(f.Product.ID) }))
}
