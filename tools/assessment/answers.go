package assessment

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
)

// setAnswers returns a phrase for each answer that it changes.
func (e *edit) setAnswers(given rules.Answers) (changed []string, err error) {
	next := maps.Clone(e.Version.Answers)
	for _, field := range slices.Sorted(maps.Keys(given)) {
		answer, err := e.call.ParseAnswer(field, given[field])
		if err != nil {
			return nil, err
		}
		old := next[field]
		if next[field] = answer; answer == "" {
			delete(next, field)
		}
		if change := field + ": " + string(cmp.Or(answer, "unknown")); answer != old && old != "" {
			changed = append(changed, change+" (was "+string(old)+")")
		} else if answer != old {
			changed = append(changed, change)
		}
	}
	e.Version.Answers = next
	return changed, nil
}

// guardScope stops a team from answering its way out of a requirement. Making an
// answer unknown counts, since an unknown one may afterwards be set to anything.
func (e *edit) guardScope(before rules.Facts) error {
	if before.Product.Revision == 0 {
		return nil
	}
	policy := e.call.Policy
	dropped := policy.Scope(before.Version.Answers).Dropped(policy.Scope(e.Version.Answers))
	if len(dropped) == 0 {
		return nil
	}
	past, err := e.call.AssessmentsOf(e.Product.ID)
	if err != nil {
		return err
	}
	if may, err := e.mayRescope(past); may || err != nil {
		return err
	}
	refusal := tools.Refuse(tools.Forbidden, "That would drop or ease %s. %s has had an assessment, so only a reviewer who does not own it may make this change.",
		strings.Join(tools.Convert(dropped, policy.Title), ", "), e.Product.Name)
	for _, field := range policy.Fields() {
		if refusal.Field != "" || before.Version.Answers[field] == e.Version.Answers[field] {
			continue
		}
		alone := maps.Clone(before.Version.Answers)
		if alone[field] = e.Version.Answers[field]; len(policy.Scope(before.Version.Answers).Dropped(policy.Scope(alone))) > 0 {
			refusal.Field = "answers." + field
		}
	}
	return refusal
}

// mayRescope reports whether the caller may lessen what the product needs. Once it has had an
// assessment, that takes a reviewer who does not own it, and has not since the newest one opened.
func (e *edit) mayRescope(past []rules.Facts) (bool, error) {
	if len(past) == 0 {
		return true, nil
	}
	may, err := e.call.MayApprove(past[len(past)-1])
	return may && (e.call.AllowSelfApproval || !e.Product.OwnedBy(e.call.Caller.Person)), err
}
