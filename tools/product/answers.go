package product

import (
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/edit"
)

// setAnswers returns the answers that it changes.
func (e *productEdit) setAnswers(given rules.Answers) (changed []changedAnswer, err error) {
	next := maps.Clone(e.Version.Answers)
	for _, field := range slices.Sorted(maps.Keys(given)) {
		answer, err := e.Context.ParseAnswer(field, given[field])
		if err != nil {
			return nil, err
		}
		old := next[field]
		if next[field] = answer; answer == "" {
			delete(next, field)
		}
		if answer != old {
			changed = append(changed, changedAnswer{Field: field, Old: old, New: answer})
		}
	}
	e.Version.Answers = next
	return changed, nil
}

// guardScope makes an approval of answers that drop a requirement, and returns the titles of those that they drop.
// Making an answer unknown counts, since an unknown one may afterwards be set to anything.
func (e *productEdit) guardScope(before rules.Facts) (dropped []string, err error) {
	if before.Product.Revision == 0 {
		return nil, nil
	}
	policy := e.Context.Policy
	scope := policy.Scope(before.Version.Answers)
	dropped = tools.Convert(scope.Dropped(policy.Scope(e.Version.Answers)), policy.Title)
	if len(dropped) == 0 {
		return nil, nil
	}
	atFault := ""
	for _, field := range policy.Fields() {
		alone := maps.Clone(before.Version.Answers)
		alone[field] = e.Version.Answers[field]
		if len(scope.Dropped(policy.Scope(alone))) > 0 {
			atFault = "answers." + field
			break
		}
	}
	return dropped, e.approveRescoping("That would drop or ease "+strings.Join(dropped, ", ")+".", atFault)
}

// approveRescoping is approveEasing for a change to what the product needs. Until it has had an
// assessment its owners may correct that themselves, in person.
func (e *productEdit) approveRescoping(what, field string) error {
	easing := tools.Easing{What: what, Where: "Edit, on the product's Details", Field: field}
	past, err := e.Context.AssessmentsOf(e.Product.ID)
	if err != nil {
		return err
	}
	switch {
	case len(past) > 0:
		err = e.ApproveEasing(easing, past[len(past)-1])
	case e.Product.OwnedBy(e.Context.Caller.Person):
		err = edit.RequireInPerson(e.Context, easing)
	default:
		err = e.ApproveEasing(easing, rules.Facts{})
	}
	if err != nil {
		return err
	}
	// The stored product is used, since the edit has already changed e's.
	stored, err := e.Context.Product(e.Product.ID)
	if err != nil {
		return err
	}
	return e.seen.Check(e.Context, stored, func(event store.Event) bool {
		return event.Kind == store.EventAnswers || event.Kind == store.EventVersion
	})
}
