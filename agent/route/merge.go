package route

import (
	"slices"

	"prodsec/tools/question"
)

// merge adds the values of the last question that this one does not replace. It returns each thing that the
// result can mean, which is more than one only for "the rest" of a list that had several filters.
func (t thread) merge(q question.Question) []question.Question {
	narrows := q.Says("only, just, those, these, of them, of that, among them, also, narrow, too, which are")
	isReplaced := func(old question.Value) bool {
		switch {
		case old.Kind == question.Version && q.Says(current):
			return true
		case q.Has(question.Product) && (old.Kind == question.Version || old.Kind == question.Product):
			return true
		case old.Kind == question.Date && (old.First == "" || old.Last == ""):
			// After "before May", a bare day may be a new limit or the one day, so both stay and neither is used.
			return slices.ContainsFunc(q.All(old.Kind), func(v question.Value) bool { return v.First != v.Last })
		case old.Kind == question.State || old.Kind == question.Answer:
			isNew := func(v question.Value) bool { return v.Name == old.Name || !narrows && !v.Negated }
			return slices.ContainsFunc(q.All(old.Kind), isNew)
		case old.Kind == question.Label:
			return slices.ContainsFunc(q.All(old.Kind), func(v question.Value) bool { return v.Detail == old.Detail })
		default:
			return q.Has(old.Kind)
		}
	}
	kept := slices.DeleteFunc(slices.Clone(t.values), isReplaced)
	if !t.last.needsProduct() && asksForTheRest(q) && len(kept) > 0 {
		return invert(q, kept)
	}
	if t.last.needsProduct() && !q.Has(question.Product) && !q.MayNameProduct() {
		kept = slices.DeleteFunc(kept, func(v question.Value) bool { return v.Kind == question.Product })
		q = t.withoutVersion().withLatestProducts(q)
	}
	return []question.Question{q.After(kept)}
}

func asksForTheRest(q question.Question) bool {
	isBareNegation := len(q.Values) == 1 && q.Has(question.Negation)
	return isBareNegation ||
		len(q.Values) == 0 && q.Says("the rest, others, other ones, opposite, else, inverse, reverse, remaining, "+
			"remainder, flip, invert, other way")
}

// invert negates each filter of the last question in turn, the last first. A service or a type of evidence is negated
// through its state. "And which are not?" can only be about a state.
func invert(q question.Question, last []question.Value) []question.Question {
	hasState := question.Question{Values: last}.Has(question.State)
	onlyStates := hasState && q.Has(question.Negation)
	q = q.WithoutValues()

	var meanings []question.Question
	for i, v := range slices.Backward(last) {
		isRequirement := v.Kind == question.Service || v.Kind == question.Evidence
		if v.Kind != question.State && (onlyStates || isRequirement && hasState) {
			continue
		}
		inverted := slices.Clone(last)
		inverted[i].Negated = !v.Negated
		meanings = append(meanings, q.After(inverted))
	}
	return meanings
}

func (t thread) withoutVersion() thread {
	t.values = question.Question{Values: t.values}.All(question.Product)
	return t
}
