package readiness

import (
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// signOffOf describes the sign-off in force, if any. History is restricted, so it
// says only what kind of thing has changed since.
func signOffOf(c *tools.Context, f rules.Facts, v rules.Verdict) (*SignOffLine, error) {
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
	holds := len(v.Outstanding()) == 0
	if !holds {
		changed = append(changed, "a requirement is no longer met")
	}
	return &SignOffLine{By: s.Signed.By, At: s.Signed.At, SelfApproved: s.SelfApproved, Holds: holds, ChangedSince: changed}, nil
}
