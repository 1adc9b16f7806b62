package assessment

import (
	"fmt"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// StatusChange is the arguments of update_assessment_status.
type StatusChange struct {
	tools.AssessmentRef
	Status rules.Status `json:"status" enum:"intake,scoping,in_progress,blocked,cancelled" jsonschema:"Only a sign-off completes an assessment; cancelling is final"`
	Reason string       `json:"reason,omitempty" max:"500"`
	tools.Seen
}

var updateStatus = tools.Define(tools.Tool[StatusChange, edit.Change]{
	Name:        "update_assessment_status",
	Description: "Move an open assessment to another status, or cancel it.",
	Class:       tools.Write,
	Audience:    tools.Members,
	Needs:       tools.Reviewer,
	Run:         runUpdateStatus,
	Card:        edit.Card,
	Then:        edit.ShowAssessment,
	Forms:       []tools.Form{tools.ReasonForm("cancel", "Cancel the assessment", "Cancel it", "This is final, and its evidence stops counting.")},
	Cues:        statusSetCues,
})

func runUpdateStatus(c *tools.Context, in StatusChange) (edit.Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return edit.Change{}, err
	}
	e, err := edit.Open(c, f)
	if err == nil {
		err = in.Check(c, f, edit.Everything)
	}
	if err != nil {
		return edit.Change{}, err
	}
	a := e.Assessment
	if a.Status == in.Status {
		return e.Finish()
	}
	event := statusChanged{AssessmentID: a.ID, From: a.Status, To: in.Status}
	a.Status = in.Status
	if err := c.UpdateAssessment(a); err != nil {
		return edit.Change{}, err
	}
	if err := e.Record(event, tools.OneLine(in.Reason)); err != nil {
		return edit.Change{}, err
	}
	if in.Status == rules.StatusCancelled {
		if err := e.NotifyOwners(); err != nil {
			return edit.Change{}, err
		}
	}
	return e.Finish()
}

type statusChanged struct {
	AssessmentID string       `json:"assessment_id"`
	From         rules.Status `json:"from"`
	To           rules.Status `json:"to"`
}

func (e statusChanged) Describe(t tools.Tense) store.Event {
	summary := fmt.Sprintf("%s %s from %s to %s", t.Verb("moved", "move"), e.AssessmentID, card.Words(e.From), card.Words(e.To))
	return store.Event{Action: "status_changed", Kind: store.EventAssessment, Summary: summary}
}
