package signoff

import (
	"prodsec/tools"
	"prodsec/tools/edit"
)

var signOff = tools.Define(tools.Tool[edit.Approval, edit.Change]{
	Name:        "sign_off_assessment",
	Description: "Sign off an assessment whose every requirement is met. This closes it and freezes its verdict.",
	Class:       tools.Approve,
	Audience:    tools.Members,
	Run:         sign,
	Card:        edit.Card,
	Then:        edit.ShowAssessment,

	NeedsMatchedSBOMs: true,
})

func sign(c *tools.Context, in edit.Approval) (edit.Change, error) {
	f, err := edit.LoadAssessed(c, "assessment_id", in.AssessmentID)
	if err != nil {
		return edit.Change{}, err
	}
	e, err := edit.Approve(c, in.Seen, f, edit.AnyEvent)
	if err != nil {
		return edit.Change{}, err
	}
	selfApproved, err := e.IsSelfApproved()
	if err != nil {
		return edit.Change{}, err
	}
	if err := e.Sign(c.Act(""), selfApproved); err != nil {
		return edit.Change{}, err
	}
	if err := e.NotifyOwners(); err != nil {
		return edit.Change{}, err
	}
	return e.Finish()
}
