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

// setAnswers returns the answers that it has changed.
func (e *productEdit) setAnswers(given rules.Answers) ([]changedAnswer, error) {
	var changed []changedAnswer
	answers := maps.Clone(e.Version.Answers)
	for _, field := range slices.Sorted(maps.Keys(given)) {
		answer, err := e.Context.ParseAnswer(field, given[field])
		if err != nil {
			return nil, err
		}
		if old := answers[field]; answer != old {
			changed = append(changed, changedAnswer{Field: field, Old: old, New: answer})
		}
		if answer == "" {
			delete(answers, field)
		} else {
			answers[field] = answer
		}
	}
	e.Version.Answers = answers
	return changed, nil
}

// approveDropped requires an approval if the new answers drop requirements, and returns the titles of those.
// Making an answer unknown counts too, since an unknown answer can later be set to anything.
func (e *productEdit) approveDropped(before rules.Answers) ([]string, error) {
	policy := e.Context.Policy
	dropped := policy.Scope(before).Dropped(policy.Scope(e.Version.Answers))
	if len(dropped) == 0 {
		return nil, nil
	}

	titles := tools.Convert(dropped, policy.Title)
	what := "That would drop or ease " + strings.Join(titles, ", ") + "."
	if err := e.approveRescoping(what, droppingArgument(policy, before, e.Version.Answers)); err != nil {
		return nil, err
	}
	return titles, nil
}

// droppingArgument names the first answer whose change alone drops a requirement, or returns "".
func droppingArgument(policy *rules.Policy, before, after rules.Answers) string {
	scope := policy.Scope(before)
	for _, field := range policy.Fields() {
		oneChanged := maps.Clone(before)
		oneChanged[field] = after[field]
		if len(scope.Dropped(policy.Scope(oneChanged))) > 0 {
			return "answers." + field
		}
	}
	return ""
}

// approveRescoping refuses unless the caller may reduce what the product needs, and has seen its present answers.
func (e *productEdit) approveRescoping(what, field string) error {
	easing := tools.Easing{What: what, Where: "Edit, on the product's Details", Field: field}
	if err := e.checkApprover(easing); err != nil {
		return err
	}
	if e.seen.Token == "" {
		return nil
	}
	// The edit has already changed its own copy of the product.
	stored, err := e.Context.Product(e.Product.ID)
	if err != nil {
		return err
	}
	return e.seen.Check(e.Context, stored, changesScope)
}

// checkApprover requires a reviewer. Before the product's first assessment, an owner may correct it in person.
func (e *productEdit) checkApprover(easing tools.Easing) error {
	past, err := e.past.assessments()
	if err != nil {
		return err
	}
	if len(past) > 0 {
		return e.ApproveEasing(easing, past[len(past)-1])
	}
	if e.Product.OwnedBy(e.Context.Caller.Person) {
		return edit.RequireInPerson(e.Context, easing)
	}
	return e.ApproveEasing(easing, rules.Facts{})
}

func changesScope(event store.Event) bool {
	return event.Kind == store.EventAnswers || event.Kind == store.EventVersion
}
