package assessment

import (
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/tools"
)

// setAnswers returns a phrase for each answer that it changes.
func (e *edit) setAnswers(given map[string]*bool) (changed []string, err error) {
	next := maps.Clone(e.Version.Answers)
	for _, field := range slices.Sorted(maps.Keys(given)) {
		if _, asked := e.call.Policy.Question(field); !asked {
			return nil, tools.BadArgument("answers", "There is no question %.60q; %s", field, spell.Hint(field, e.call.Policy.Fields()))
		}
		old, known := next[field]
		switch answer := given[field]; {
		case answer == nil && known:
			delete(next, field)
			changed = append(changed, field+": unknown (was "+rules.YesNo(old)+")")
		case answer != nil && !known:
			next[field] = *answer
			changed = append(changed, field+": "+rules.YesNo(*answer))
		case answer != nil && *answer != old:
			next[field] = *answer
			changed = append(changed, field+": "+rules.YesNo(*answer)+" (was "+rules.YesNo(old)+")")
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
	refusal := tools.Refuse(tools.Forbidden, "That would drop %s. %s has had an assessment, so only a reviewer who does not own it may make this change.",
		strings.Join(tools.Convert(dropped, policy.Title), ", "), e.Product.Name)
	for _, field := range policy.Fields() {
		if old, known := before.Version.Answers[field]; known && old && refusal.Field == "" && !e.Version.Answers[field] {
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
