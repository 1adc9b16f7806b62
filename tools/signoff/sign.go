package signoff

import (
	"prodsec/rules"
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
	selfApproved, err := isSelfApproved(c, f)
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

// isSelfApproved reports whether the sign-off, or an approval that it rests on, comes from someone with a stake.
func isSelfApproved(c *tools.Context, f rules.Facts) (bool, error) {
	verdict := c.Policy.Evaluate(f, c.Now)
	for _, w := range verdict.Waivers() {
		if w.Decided.By.Is(w.Requested.By) {
			return true, nil
		}
	}
	deciders, err := c.TestDeciders(f)
	if err != nil {
		return false, err
	}
	for _, who := range append(approvers(c, f, verdict), deciders...) {
		hasStake, err := c.HasStake(who, f)
		if err != nil {
			return false, err
		}
		if hasStake {
			return true, nil
		}
	}
	return false, nil
}

// approvers lists the caller, and everyone whose approval the verdict rests on.
func approvers(c *tools.Context, f rules.Facts, verdict rules.Verdict) []rules.Person {
	people := []rules.Person{c.Caller.Person}
	for _, check := range verdict.Evidence {
		if check.State == rules.EvidenceAccepted {
			people = append(people, check.Item.Reviewed.By)
		}
	}
	for _, scope := range c.Policy.SBOMScopeStates(f.Assessment, c.Now) {
		if scope.State == rules.EvidenceAccepted {
			people = append(people, scope.Item.Reviewed.By)
		}
	}
	for _, item := range f.Assessment.Evidence {
		if item.Review == rules.ReviewRetired {
			people = append(people, item.Reviewed.By)
		}
	}
	for _, s := range verdict.Services {
		if s.Record.Status == rules.ServiceComplete {
			people = append(people, s.Record.Changed.By)
		}
	}
	for _, w := range verdict.Waivers() {
		people = append(people, w.Decided.By)
	}
	return people
}
