package task

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// Assigned is the event of an assessment that changes hands. To is zero if nobody has it now.
type Assigned struct {
	AssessmentID string       `json:"assessment_id"`
	From         rules.Person `json:"from,omitzero"`
	To           rules.Person `json:"to,omitzero"`
	// Taken means that the new assignee did it.
	Taken bool `json:"taken,omitempty"`
}

// Describe implements [tools.Event].
func (e Assigned) Describe(t tools.Tense) store.Event {
	var summary string
	switch {
	case e.To.IsZero():
		summary = t.Verb("unassigned", "unassign") + " " + e.AssessmentID
	case e.Taken:
		summary = t.Verb("took", "take") + " " + e.AssessmentID
	default:
		summary = t.Verb("assigned", "assign") + " " + e.AssessmentID + " to " + e.To.Label()
	}
	switch {
	case e.From.IsZero():
	case e.To.IsZero() || e.Taken:
		summary += " from " + e.From.Label()
	default:
		summary += ", in place of " + e.From.Label()
	}
	return store.Event{Action: "assessment_assigned", Kind: store.EventAssignee, Summary: summary}
}

// MayHave reports whether a reviewer could give the approvals of f's assessment.
func MayHave(c *tools.Context, reviewer rules.Person, f rules.Facts) (bool, error) {
	hasStake, err := c.HasStake(reviewer, f)
	if err != nil {
		return false, err
	}
	return !hasStake || c.AllowSelfApproval, nil
}

// Release takes an assessment from an assignee who can no longer have it, and tells the reviewers of its tasks.
func Release(c *tools.Context, assessmentID, reason string) error {
	f, err := c.Assessment(assessmentID) // an earlier release may have added to the product's history
	if err != nil {
		return err
	}
	event := Assigned{AssessmentID: assessmentID, From: f.Assessment.Assignee}
	f.Assessment.Assignee = rules.Person{}
	if err := c.SaveAssignee(f.Assessment); err != nil {
		return err
	}
	act := rules.Act{By: tools.System("").Person, At: c.Now, Reason: reason}
	if err := c.RecordEvent(&f, act, event); err != nil {
		return err
	}
	return c.NotifyReviewers(f.Product, store.TaskID{AssessmentID: assessmentID, Kind: store.EveryTask})
}

// releaseIfOwner releases an assessment whose assignee has come to own the product.
func releaseIfOwner(c *tools.Context, f rules.Facts) error {
	if f.Assessment.Assignee.IsZero() {
		return nil
	}
	mayHave, err := MayHave(c, f.Assessment.Assignee, f)
	if err != nil || mayHave {
		return err
	}
	return Release(c, f.Assessment.ID, "An owner cannot approve their own product")
}
