package evidence

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/readiness"
)

var carryEvidence = tools.Define(tools.Tool[tools.ProductRef, edit.Change]{
	Name:        "carry_evidence",
	Description: "Offer the last version's accepted, unexpired evidence for review in the current version.",
	Class:       tools.Write,
	Audience:    tools.Members,
	OnlyAdds:    true,
	Run:         runCarryEvidence,
	Card:        edit.Card,
	Cues:        carryCues,
})

func runCarryEvidence(c *tools.Context, in tools.ProductRef) (edit.Change, error) {
	f, err := in.Load(c, tools.Contribute)
	if err != nil {
		return edit.Change{}, err
	}
	items, err := readiness.CarriableEvidence(c, f)
	if err != nil {
		return edit.Change{}, err
	}
	if len(items) == 0 {
		return edit.Change{}, tools.Refuse(tools.Conflict, "The last version has no unexpired evidence that %s lacks.", tools.ProductVersionOf(f).Title())
	}
	e := edit.New(c, f)
	if err := e.EnsureOpen(); err != nil {
		return edit.Change{}, err
	}
	for _, item := range items {
		item.CarriedFrom, item.Submitted, item.Review, item.Reviewed = item.ID, c.Act(""), rules.ReviewPending, rules.Act{}
		if err := e.Submit(&item, edit.Carried); err != nil {
			return edit.Change{}, err
		}
	}
	return e.Finish()
}

var acceptCarried = tools.Define(tools.Tool[edit.Approval, edit.Change]{
	Name:        "accept_carried_evidence",
	Description: "Accept all the evidence that was offered again from the last version.",
	Class:       tools.Approve,
	Audience:    tools.Members,
	Run:         runAcceptCarried,
	Card:        edit.Card,
	Then:        edit.ShowAssessment,
})

func runAcceptCarried(c *tools.Context, in edit.Approval) (edit.Change, error) {
	f, err := edit.LoadAssessed(c, "assessment_id", in.AssessmentID)
	if err != nil {
		return edit.Change{}, err
	}
	var carried []string
	for _, item := range f.Assessment.Evidence {
		if item.CarriedFrom != "" {
			carried = append(carried, item.Type)
		}
	}
	e, err := edit.Approve(c, in.Seen, f, edit.Touching(carried...))
	if err != nil {
		return edit.Change{}, err
	}
	waiting := f.Assessment.Unreviewed()
	for i := range f.Assessment.Evidence {
		if item := &f.Assessment.Evidence[i]; item.CarriedFrom != "" && slices.Contains(waiting, *item) {
			if err := accept(e, item, ""); err != nil {
				return edit.Change{}, err
			}
		}
	}
	if len(e.Events()) == 0 {
		return edit.Change{}, tools.Refuse(tools.Conflict, "No evidence from the last version awaits review.")
	}
	return e.Finish()
}
