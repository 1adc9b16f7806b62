package assessment

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// signOffOf describes the sign-off in force, if any. History is restricted, so it
// says only what kind of thing has changed since.
func signOffOf(c *tools.Call, f rules.Facts, v rules.Verdict) (*SignOffLine, error) {
	if f.Assessment == nil || f.Assessment.SignOff == nil {
		return nil, nil
	}
	s := f.Assessment.SignOff
	events, err := c.History(f.Product.ID, s.Revision, f.Product.Revision)
	if err != nil {
		return nil, err
	}
	changed := []string{}
	for _, kind := range []store.EventKind{store.EventVersion, store.EventAnswers, store.EventOwners, store.EventDetails} {
		if slices.ContainsFunc(events, func(e store.Event) bool { return e.Kind == kind }) {
			changed = append(changed, "the "+string(kind))
		}
	}
	if s.Policy != c.Policy.Digest {
		changed = append(changed, "the policy")
	}
	if len(v.Outstanding()) > 0 {
		changed = append(changed, "a requirement is no longer met")
	}
	return &SignOffLine{By: s.Signed.By, At: s.Signed.At, SelfApproved: s.SelfApproved, ChangedSince: changed}, nil
}

// sign closes the assessment with a sign-off, or refuses with what still stands.
func (e *edit) sign(act rules.Act, selfApproved bool) error {
	verdict := e.call.Policy.Evaluate(e.Facts, act.At)
	if outstanding := verdict.Outstanding(); len(outstanding) > 0 {
		return tools.Refuse(tools.Conflict, "%s cannot be signed off while these stand:", subjectOf(e.Facts).Title()).With(outstanding...)
	}
	if err := e.recordAct(act, store.EventSignOff, "", "signed off "+e.Assessment.ID); err != nil {
		return err
	}
	s := &rules.SignOff{Signed: act, SelfApproved: selfApproved, Policy: e.call.Policy.Digest, Revision: e.Product.Revision}
	if err := e.call.AddSignOff(s, e.Facts, verdict, e.call.Policy); err != nil {
		return err
	}
	e.Assessment.Status, e.Assessment.SignOff = rules.StatusComplete, s
	return e.call.UpdateAssessment(e.Assessment)
}
