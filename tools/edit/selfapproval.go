package edit

import (
	"prodsec/rules"
	"prodsec/tools"
)

// IsSelfApproved reports whether the sign-off, or an approval that it rests on, comes from someone with a stake.
func (e *Edit) IsSelfApproved() (bool, error) {
	c, f := e.Context, e.Facts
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
	for _, found := range c.Policy.Contradictions(f) {
		if found.Dismissed != nil {
			people = append(people, found.Dismissed.Decided.By)
		}
	}
	return people
}
