// Package edit is what every write to one product shares: its history, its notices and its result.
//
// A tool begins an [Edit], changes the store and the edit's facts together, records an event, and ends with
// [Edit.Finish]. Finish refuses the whole write if it took a blocker away without an approval.
package edit

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/readiness"
)

// An Edit is a write to one product. The tool keeps its Facts in step with the database.
type Edit struct {
	Context *tools.Context
	rules.Facts
	// IsUnnamed is set for a pipeline's upload to a live version that does not name it. That build may be of
	// other code, so it can add findings, and take back only those that such builds have added.
	IsUnnamed bool

	events []tools.Event
	// blockersBefore are those of the open assessment when the edit began.
	blockersBefore []rules.Blocker
}

// New begins an edit of a product, whatever the state of its assessment.
// Use [Open] for an edit that can change a service, a finding or the assessment's status.
func New(c *tools.Context, f rules.Facts) *Edit {
	return &Edit{Context: c, Facts: f}
}

// Open begins an edit of f's assessment. It refuses unless that is open.
func Open(c *tools.Context, f rules.Facts) (*Edit, error) {
	if err := checkOpen(f); err != nil {
		return nil, err
	}
	e := New(c, f)
	e.blockersBefore = c.Policy.Evaluate(f, c.Now).Blockers
	return e, nil
}

// Record adds to the history what the caller has just done, and why.
func (e *Edit) Record(event tools.Event, reason string) error {
	return e.RecordAct(e.Context.Act(reason), event)
}

// RecordAct is [Edit.Record] for an act of another person or time.
func (e *Edit) RecordAct(act rules.Act, event tools.Event) error {
	e.events = append(e.events, event)
	return e.Context.RecordEvent(&e.Facts, act, event)
}

// Draft is [Edit.Record] for a caller that stores the entry itself, with [tools.Context.RecordChanges].
func (e *Edit) Draft(event tools.Event) (store.Event, error) {
	entry, err := e.Context.EntryOf(&e.Facts, e.Context.Act(""), event)
	if err != nil {
		return store.Event{}, err
	}
	e.events = append(e.events, event)
	e.Product.Revision = entry.Revision
	return entry, nil
}

// Events returns what has been recorded so far.
func (e *Edit) Events() []tools.Event { return e.events }

// NotifyOwners tells the product's owners of the last recorded event.
func (e *Edit) NotifyOwners() error {
	return e.Context.NotifyOwners(e.Product)
}

// NotifyReviewers tells the reviewers that the last recorded event has given them a task. See [store.TaskID].
func (e *Edit) NotifyReviewers(kind store.TaskKind, about string) error {
	task := store.TaskID{AssessmentID: e.Assessment.ID, Kind: kind, About: about}
	return e.Context.NotifyReviewers(e.Product, task)
}

// NotifyAssignees tells whoever has one of the open assessments that the last recorded event has taken it away.
func (e *Edit) NotifyAssignees(assessments []rules.Facts) error {
	for _, f := range assessments {
		if a := f.Assessment; a.Status.Open() && !a.Assignee.IsZero() {
			task := store.TaskID{AssessmentID: a.ID, Kind: store.NoTask}
			if err := e.Context.NotifyReviewers(e.Product, task); err != nil {
				return err
			}
		}
	}
	return nil
}

// Finish checks the edit as a whole, and returns what it did and how the product now stands.
func (e *Edit) Finish() (Change, error) {
	verdict := e.Context.Policy.Evaluate(e.Facts, e.Context.Now)
	if err := e.guardBlockers(verdict); err != nil {
		return Change{}, err
	}
	becameReady, err := e.MarkReady(verdict)
	if err != nil {
		return Change{}, err
	}
	if becameReady && len(e.events) > 0 {
		if err := e.notifyOfReady(verdict); err != nil {
			return Change{}, err
		}
	}
	if err := e.NotifyOfPatch(); err != nil {
		return Change{}, err
	}
	if err := e.foreseeClock(); err != nil {
		return Change{}, err
	}

	report, err := readiness.Of(e.Context, e.Facts, verdict)
	if err != nil {
		return Change{}, err
	}
	return Change{
		ProductID:    e.Product.ID,
		AssessmentID: report.AssessmentID,
		Done:         tools.Summaries(tools.Done, e.events),
		Report:       report,
		events:       e.events,
	}, nil
}

// IsFirstReady reports whether the verdict is the first READY of the open assessment.
func (e *Edit) IsFirstReady(verdict rules.Verdict) bool {
	return verdict.Ready && e.isOpen() && e.Assessment.ReadyAt.IsZero()
}

// MarkReady stores when the assessment first became READY, and reports whether that is now.
func (e *Edit) MarkReady(verdict rules.Verdict) (bool, error) {
	if !e.IsFirstReady(verdict) {
		return false, nil
	}
	e.Assessment.ReadyAt = e.Context.Now
	if err := e.Context.UpdateAssessment(e.Assessment); err != nil {
		return false, err
	}
	return true, nil
}

// notifyOfReady tells the owners that the product has become READY.
// It tells the reviewers of their next step, unless nobody has the assessment and the caller can take that step.
func (e *Edit) notifyOfReady(verdict rules.Verdict) error {
	if err := e.NotifyOwners(); err != nil {
		return err
	}
	mayApprove, err := e.Context.MayApprove(e.Facts)
	if err != nil {
		return err
	}
	if mayApprove && e.Assessment.Assignee.IsZero() {
		return nil
	}
	if len(verdict.Outstanding()) == 0 {
		return e.NotifyReviewers(store.TaskSignOff, "")
	}
	return e.NotifyReviewers(store.TaskStart, "")
}

func (e *Edit) isOpen() bool { return e.Assessment != nil && e.Assessment.Status.Open() }
