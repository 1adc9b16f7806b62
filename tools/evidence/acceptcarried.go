package evidence

import (
	"slices"

	"prodsec/tools"
	"prodsec/tools/edit"
)

var acceptCarriedEvidence = tools.Define(tools.Tool[edit.Approval, edit.Change]{
	Name:        "accept_carried_evidence",
	Description: "Accept all the evidence that was offered again from the last version.",
	Class:       tools.Approve,
	Audience:    tools.Members,
	Run:         acceptCarried,
	Card:        edit.Card,
	Then:        edit.ShowAssessment,
})

func acceptCarried(c *tools.Context, in edit.Approval) (edit.Change, error) {
	f, err := edit.LoadAssessed(c, "assessment_id", in.AssessmentID)
	if err != nil {
		return edit.Change{}, err
	}
	var carriedTypes []string
	for _, item := range f.Assessment.Evidence {
		if item.CarriedFrom != "" {
			carriedTypes = append(carriedTypes, item.Type)
		}
	}
	e, err := edit.Approve(c, in.Seen, f, edit.EventsAbout(carriedTypes...))
	if err != nil {
		return edit.Change{}, err
	}

	unreviewed := f.Assessment.Unreviewed()
	for i := range f.Assessment.Evidence {
		item := &f.Assessment.Evidence[i]
		if item.CarriedFrom == "" || !slices.Contains(unreviewed, *item) {
			continue
		}
		if err := accept(e, item, ""); err != nil {
			return edit.Change{}, err
		}
	}
	if len(e.Events()) == 0 {
		return edit.Change{}, tools.Refuse(tools.Conflict, "No evidence from the last version awaits review.")
	}
	return e.Finish()
}
