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
	Run:         update,
	Card:        edit.Card,
	Then:        edit.ShowAssessment,
	Forms: []tools.Form{
		{Name: "assessment_status", Build: statusForm},
		tools.ReasonForm("cancel", "Cancel the assessment", "Cancel it", cancelHint),
	},
	Questions: updateQuestions,
})

const cancelHint = "This is final, and its evidence stops counting."

func update(c *tools.Context, in StatusChange) (edit.Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return edit.Change{}, err
	}
	e, err := edit.Open(c, f)
	if err != nil {
		return edit.Change{}, err
	}
	if err := in.Check(c, f, edit.AnyEvent); err != nil {
		return edit.Change{}, err
	}
	if err := setStatus(e, in.Status, tools.OneLine(in.Reason)); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}

// setStatus does nothing if the assessment already has the status.
func setStatus(e *edit.Edit, status rules.Status, reason string) error {
	a := e.Assessment
	if a.Status == status {
		return nil
	}
	event := statusChanged{AssessmentID: a.ID, From: a.Status, To: status}
	a.Status = status
	if err := e.Context.UpdateAssessment(a); err != nil {
		return err
	}
	if err := e.Record(event, reason); err != nil {
		return err
	}
	if status != rules.StatusCancelled {
		return nil
	}
	if err := e.DropQuestions(); err != nil {
		return err
	}
	return e.NotifyOwners()
}

type statusChanged struct {
	AssessmentID string       `json:"assessment_id"`
	From         rules.Status `json:"from"`
	To           rules.Status `json:"to"`
}

func (e statusChanged) Describe(t tools.Tense) store.Event {
	verb := t.Verb("moved", "move")
	summary := fmt.Sprintf("%s %s from %s to %s", verb, e.AssessmentID, card.Words(e.From), card.Words(e.To))
	return store.Event{Action: "status_changed", Kind: store.EventAssessment, Summary: summary}
}
