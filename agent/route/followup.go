package route

import (
	"slices"
	"strings"

	"prodsec/tools"
	"prodsec/tools/question"
)

// joiners are all the words that a bare follow-up has besides its values, as in "and what about Bob?".
var joiners = strings.Fields(`a about also an and any are at but by for from how in instead is just no now of ok on
	one ones only or owned please same that the then to what which with`)

// isContinuedBy reports whether a question plainly goes on from the last one, whatever the classifier makes of it.
func (t thread) isContinuedBy(q question.Question, lead intent) bool {
	isBare := len(q.Values) > 0 && len(q.For(func(w string) bool { return slices.Contains(joiners, w) }).Strange()) == 0
	switch {
	case t.last.label == "" || t.last.tool.Class != tools.Read:
		return false
	case t.last.needsProduct():
		hasTopic := slices.ContainsFunc(q.Values, func(v question.Value) bool {
			return !slices.Contains([]question.Kind{question.Product, question.Version, question.Negation}, v.Kind)
		})
		return isBare && !hasTopic
	case question.Question{Values: t.values}.Has(question.Control):
		return q.Says("it", "its") && !q.Has(things...) // "who owns it?"
	default:
		pointsBack := q.Says("those", "these", "of them", "of that", "among them", "that list") && lead.isLike(t.last)
		isWholeQuestion := q.Says("what is", "what are", "which are", "which is") || q.Says("what") && !q.Says("about")
		return pointsBack || isBare && !isWholeQuestion && !q.Has(things...) && q.Says(continuing...) ||
			isBare && len(q.Values) == 1 && !q.Has(question.State, question.Product)
	}
}

var continuing = []string{"and", "only", "just", "about", "now", "instead", "same", "ones", "also"}

// planFollowUp asks the last question again, with the values that this one changes. It reports false if there is no
// such question. A product's name alone then asks for its card.
func (r *Router) planFollowUp(q question.Question, confidence float32, t thread) (Plan, bool) {
	in := t.last
	if in.tool.Name == "" || q.Has(question.Product) && in.productArgument() == "" {
		var ok bool
		in, ok = r.withPurpose(tools.ShowsReadiness)
		if !ok || !q.Has(question.Product) && len(q.Maybe) == 0 {
			return Plan{}, false
		}
		t = thread{}
	}

	merged, ok := t.merge(q)
	if !ok || in.Searches {
		return Plan{}, false
	}
	again := []guess{{in, confidence}}
	for _, other := range r.intents {
		if other.isLike(in) && other.label != in.label {
			again = append(again, guess{other, 0})
		}
	}
	p := r.decide(merged, again, followUp)
	if p.isSure() && !q.Has(question.Product) && r.hasUnknownWord(q) && p.attempts[0].isAboutOneThing() {
		return r.decide(q, again, followUp), true // "and Zephyr?" is not about the last product
	}
	return p, true
}

// merge adds the values of the last question that this one does not replace. It reports false for "the rest" of a list
// that had several filters, since any one of them may be meant.
func (t thread) merge(q question.Question) (question.Question, bool) {
	narrows := q.Says("only", "just", "those", "these", "of them", "of that", "among them", "also", "narrow", "too")
	isReplaced := func(old question.Value) bool {
		switch {
		case old.Kind == question.Version && q.Says("current", "latest", "newest"):
			return true
		case q.Has(question.Product) && (old.Kind == question.Version || old.Kind == question.Product):
			return true
		case old.Kind == question.State || old.Kind == question.Answer:
			isNew := func(v question.Value) bool { return v.Name == old.Name || !narrows && !v.Negated }
			return slices.ContainsFunc(q.All(old.Kind), isNew)
		default:
			return q.Has(old.Kind)
		}
	}
	kept := slices.DeleteFunc(slices.Clone(t.values), isReplaced)
	if !t.last.needsProduct() && asksForTheRest(q) {
		return invert(q, kept)
	}
	if t.last.needsProduct() && !q.Has(question.Product) && !slices.ContainsFunc(q.Maybe, isWholeName) {
		kept = slices.DeleteFunc(kept, func(v question.Value) bool { return v.Kind == question.Product })
		q = thread{products: t.products, values: t.values[:0]}.withLatestProducts(q)
	}
	return q.After(kept), true
}

func asksForTheRest(q question.Question) bool {
	isBareNegation := len(q.Values) == 1 && q.Has(question.Negation)
	return isBareNegation || q.Says("the rest", "others", "other ones", "opposite", "else", "inverse", "reverse",
		"remaining", "remainder", "flip", "invert", "other way")
}

// invert negates the one filter of the last question. A state counts as one with its service or evidence.
func invert(q question.Question, last []question.Value) (question.Question, bool) {
	q.Values = slices.DeleteFunc(slices.Clone(q.Values), func(v question.Value) bool {
		return v.Kind == question.Negation
	})
	earlier := question.Question{Values: last}
	state := slices.IndexFunc(last, func(v question.Value) bool { return v.Kind == question.State })
	switch {
	case len(q.Values) > 0:
		return q, false
	case len(last) == 1:
		last[0].Negated = !last[0].Negated
	case len(last) == 2 && state >= 0 && earlier.Has(question.Service, question.Evidence):
		last[state].Negated = !last[state].Negated
	default:
		return q, false
	}
	return q.After(last), true
}

func isWholeName(v question.Value) bool { return !v.Guessed }
