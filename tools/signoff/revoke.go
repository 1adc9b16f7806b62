package signoff

import (
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// Revocation is the arguments of revoke_sign_off.
type Revocation struct {
	edit.Approval
	Reason string `json:"reason" max:"500"`
}

var revokeSignOff = tools.Define(tools.Tool[Revocation, edit.Change]{
	Name:        "revoke_sign_off",
	Description: "Revoke a sign-off, which reopens the assessment. The sign-off stays on record.",
	Class:       tools.Approve,
	Audience:    tools.Members,
	Run:         revoke,
	Card:        edit.Card,
	Then:        edit.ShowAssessment,
	Forms:       []tools.Form{tools.ReasonForm("revoke", "Revoke the sign-off", "Revoke", revokeHint)},
})

const revokeHint = "This reopens the assessment. The sign-off stays on record."

func revoke(c *tools.Context, in Revocation) (edit.Change, error) {
	f, err := edit.LoadAssessed(c, "assessment_id", in.AssessmentID)
	if err != nil {
		return edit.Change{}, err
	}
	if err := c.AuthorizeApproval(f); err != nil {
		return edit.Change{}, err
	}
	isSignOff := func(e store.Event) bool { return e.Kind == store.EventSignOff }
	if err := in.Check(c, f, isSignOff); err != nil {
		return edit.Change{}, err
	}
	a := f.Assessment
	if a.SignOff == nil {
		return edit.Change{}, tools.Refuse(tools.Conflict, "%s is not signed off.", a.ID)
	}

	reason := tools.OneLine(in.Reason)
	if err := reopen(c, f, reason); err != nil {
		return edit.Change{}, err
	}
	e := edit.New(c, f)
	if err := e.Record(revoked{AssessmentID: a.ID}, reason); err != nil {
		return edit.Change{}, err
	}
	if err := e.NotifyOwners(); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

// reopen takes the sign-off off f's assessment. If its version has a newer assessment, this one is cancelled instead.
func reopen(c *tools.Context, f rules.Facts, reason string) error {
	all, err := c.AssessmentsOf(f.Product.ID)
	if err != nil {
		return err
	}
	a := f.Assessment
	for _, other := range all { // oldest first, so the newest of the version decides
		if other.Assessment.ID == a.ID {
			a.Status = rules.StatusInProgress
		} else if other.Version.Name == f.Version.Name {
			a.Status = rules.StatusCancelled
		}
	}
	if err := c.RevokeSignOff(a.SignOff.ID, c.Act(reason)); err != nil {
		return err
	}
	if err := c.UndoSuccession(a.ID); err != nil {
		return err
	}
	a.SignOff = nil
	a.EndedAt = time.Time{}
	return c.UpdateAssessment(a)
}

type revoked struct {
	AssessmentID string `json:"assessment_id"`
}

func (e revoked) Describe(tools.Tense) store.Event {
	summary := "revoked the sign-off of " + e.AssessmentID
	return store.Event{Action: "sign_off_revoked", Kind: store.EventSignOff, Summary: summary}
}
