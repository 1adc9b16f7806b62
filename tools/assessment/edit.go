package assessment

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// A Change is the result of a write: what it did, and how things now stand.
type Change struct {
	ProductID    string `json:"product_id"`
	AssessmentID string `json:"assessment_id,omitempty"`
	// Done says what changed, a line for each entry added to the history. It is
	// empty when everything was already as asked.
	Done   []string  `json:"done"`
	Report Readiness `json:"report"`
}

// An edit is a write to one product. Its Facts are kept in step with the database.
type edit struct {
	call *tools.Call
	rules.Facts
	done []string
}

// open returns an edit of f's assessment, unless there is none that takes writes.
func open(c *tools.Call, f rules.Facts) (*edit, error) {
	switch a := f.Assessment; {
	case a == nil:
		return nil, tools.Refuse(tools.Conflict, "%s has no assessment yet. Submitting evidence opens one.", subjectOf(f).Title())
	case a.Status == rules.StatusComplete:
		return nil, tools.Refuse(tools.Conflict, "%s is signed off, which closes it. Start the next version, or ask a reviewer to revoke the sign-off.", a.ID)
	case !a.Status.Open():
		return nil, tools.Refuse(tools.Conflict, "%s is cancelled, which closes it. Open a new assessment instead.", a.ID)
	}
	return &edit{call: c, Facts: f}, nil
}

// record adds to the history what the caller has just done.
func (e *edit) record(kind store.EventKind, subject, summary, reason string) error {
	return e.recordAct(e.call.Act(reason), kind, subject, summary)
}

func (e *edit) recordAct(act rules.Act, kind store.EventKind, subject, summary string) error {
	event := store.Event{At: act.At, By: act.By, Kind: kind, Subject: subject, Summary: summary, Reason: act.Reason}
	if e.Assessment != nil {
		event.AssessmentID = e.Assessment.ID
	}
	e.done = append(e.done, summary)
	return e.call.Record(&e.Product, event)
}

// finish ends the edit, unless err says that it has failed.
func (e *edit) finish(err error) (Change, error) {
	if err != nil {
		return Change{}, err
	}
	verdict := e.call.Policy.Evaluate(e.Facts, e.call.Now)
	if err := e.noteReady(verdict); err != nil {
		return Change{}, err
	}
	report, err := readinessOf(e.call, e.Facts, verdict)
	return Change{ProductID: e.Product.ID, AssessmentID: report.AssessmentID, Done: orEmpty(e.done), Report: report}, err
}

// noteReady dates the first change that leaves the assessment READY.
func (e *edit) noteReady(verdict rules.Verdict) error {
	a := e.Assessment
	if !verdict.Ready || a == nil || !a.Status.Open() || !a.ReadyAt.IsZero() {
		return nil
	}
	a.ReadyAt = e.call.Now
	return e.call.UpdateAssessment(a)
}
