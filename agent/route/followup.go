package route

import (
	"slices"
	"strings"

	"prodsec/rules/spell"
	"prodsec/tools"
	"prodsec/tools/question"
)

const (
	pronouns = "it, its, that one, this one, they, their, them"
	pointers = "of those, of these, of them, of that, among those, among them, that list"
	current  = "current, latest, newest"
)

// planInThread plans a question, with what it takes from the earlier ones.
func (r *Router) planInThread(q question.Question, t thread) Plan {
	q = t.withPointedProduct(q)
	guesses := r.rank(q)
	lead := leader(guesses)
	hasNoList := t.exists && t.last.label == "" && q.Says(pointers)
	if hasNoList || t.isContinuedBy(q, lead.intent) {
		lead = guess{intent{label: followUp}, 1}
	}

	namesProduct := q.Has(question.Product) || len(q.Maybe) > 0
	canRepeat := t.last.label != "" && !t.last.Searches && (!q.Has(question.Product) || t.last.productArgument() != "")
	readiness, hasCard := r.withPurpose(tools.ShowsReadiness)
	switch {
	case lead.label != followUp:
	case canRepeat:
		return r.planFollowUp(q, guess{t.last, lead.probability}, t)
	case namesProduct && hasCard: // a name alone asks for the product's card
		return r.planFollowUp(q, guess{readiness, lead.probability}, thread{})
	case t.exists: // the last question got no answer, so there is nothing to narrow
		p := Plan{Question: q, attempts: r.decide(q, withoutFollowUp(guesses)).attempts}
		r.offer(&p)
		return p
	}

	if len(t.products) == 0 || q.Has(question.Product) {
		return r.decide(q, r.weigh(q, guesses))
	}
	p := r.decide(q, withoutFollowUp(guesses))
	if !r.isAboutThreadsProduct(p) {
		return p
	}
	q = t.withLatestProducts(q)
	return r.decide(q, r.weigh(q, r.rank(q)), followUp)
}

// isAboutThreadsProduct reports whether a question that names no product means the last one, as "any blockers?" does.
func (r *Router) isAboutThreadsProduct(p Plan) bool {
	const (
		terse = 4
		wide  = "products, assessments, apps, portfolio, all, everything, anything, else, anyone, everyone, which, " +
			"ones, list, how many, overall, anywhere"
	)
	q, best := p.Question, p.attempts[0]
	switch {
	case len(p.Unknown) > 0, hasOtherSubject(q):
		return false
	case best.lacksProduct():
		return !r.hasUnknownWord(q)
	case q.Says(wide) || best.Searches:
		return false
	case best.tool.Purpose == tools.ShowsWorklist: // "what do I do next?"
		return !q.Has(question.Person) && !q.Says("queue, worklist, me")
	default:
		// "Any blockers?" goes on from the last card, but "what is blocked?" and "who ships lodash?" stand alone.
		hasNoSubject := best.productArgument() != "" && len(best.calls[0].values) == 0
		canBeNarrowed := (best.Group == tools.ListsOfProducts || hasNoSubject) && !q.Says("what is, what are, who")
		hasFilter := q.Has(question.Person, question.Type, question.Environment, question.Label)
		return q.Says(pronouns) || len(q.Words) <= terse && canBeNarrowed && !hasFilter
	}
}

// ownNouns can be said in place of a product's name, or of a part of its review.
const ownNouns = "product app release version build launch review assessment everything anything something all " +
	"progress things still now already also really actually status work"

// hasOtherSubject reports whether a word stands where a product's name would, as in "is search ready?" and
// "who owns search?". It may be an ordinary word, and yet it is not the thread's product.
func hasOtherSubject(q question.Question) bool {
	if q.Says(pronouns) {
		return false
	}
	for at, word := range q.Words {
		v, _ := q.ValueAt(at)
		before := q.WordAt(at - 1)
		if before.Is("the") {
			before = q.WordAt(at - 2)
		}
		next, _ := q.ValueAt(at + 1)
		isSubject := before.Is("is was") && next.Kind == question.State
		isObject := before.Is("of for owns blocking blocks") && at == len(q.Words)-1
		isName := v.Kind == "" && !spell.IsStopWord(word.Text) && !word.Is(ownNouns)
		if (isSubject || isObject) && (isName || v.Kind == question.Number && v.Name != "") {
			return true
		}
	}
	return false
}

// joiners are all the words that a bare follow-up has besides its values, as in "and what about Bob?".
var joiners = strings.Fields(`a about also an and any are at but by for from how in instead is just no now of ok on
	one ones only or owned please same that the then to what which with`)

func isBare(q question.Question) bool {
	isJoiner := func(word string) bool { return slices.Contains(joiners, word) }
	return len(q.Values) > 0 && len(q.For(isJoiner).Strange()) == 0
}

// isContinuedBy reports whether a question plainly goes on from the last one, whatever the classifier makes of it.
func (t thread) isContinuedBy(q question.Question, lead intent) bool {
	const short = 5
	switch {
	case t.last.tool.Class != tools.Read:
		return false
	case q.Has(question.Version) && len(q.Values) == 1 && len(q.Words) <= short:
		return true // "only below 2.0"
	case t.last.needsProduct():
		hasTopic := slices.ContainsFunc(q.Values, func(v question.Value) bool {
			return v.Kind != question.Product && v.Kind != question.Version && v.Kind != question.Negation
		})
		return isBare(q) && !hasTopic
	case question.Question{Values: t.values}.Has(question.Control):
		return q.Says("it, its, that one, this one, that control, this control, the control") &&
			!q.Has(things...) // "who owns it?"
	default:
		pointsBack := (q.Says("those, these, "+pointers) || q.WordAt(0).Is("just only")) && lead.isLike(t.last)
		return pointsBack || changesFilter(q)
	}
}

// changesFilter reports whether a question is only a new filter, such as "Bob?" or "and on Azure?".
func changesFilter(q question.Question) bool {
	if !isBare(q) || q.Has(things...) {
		return false
	}
	isWholeQuestion := q.Says("what") && !q.Says("about")
	goesOn := q.Says("and, only, just, about, now, instead, same, ones, also, which are") && !isWholeQuestion
	return goesOn || len(q.Values) == 1 && !q.Has(question.State)
}

// planFollowUp asks the last question again, with the values that this one changes.
func (r *Router) planFollowUp(q question.Question, last guess, t thread) Plan {
	guesses := []guess{last}
	for _, other := range r.intents {
		if other.isLike(last.intent) && other.label != last.label {
			guesses = append(guesses, guess{other, 0})
		}
	}
	meanings := t.merge(q)
	p := r.decide(meanings[0], guesses, followUp)

	hasUnknownWord := r.hasUnknownWord(q)
	isOfControl := question.Question{Values: t.values}.Has(question.Control) // its card answers any question about it
	changesNothing := len(q.Values) == 0 && !isOfControl && !hasUnknownWord && !asksForTheRest(q) &&
		!q.Says(current+", how many, count, again, list, show")
	switch {
	case len(meanings) > 1 || changesNothing:
		unsure := Plan{Question: q, Tools: p.Tools, Asks: askIfOneOfThese, attempts: p.attempts}
		for _, meaning := range meanings {
			unsure.addChoices(r.try(last, meaning, followUp))
		}
		return unsure
	case p.isSure() && hasUnknownWord && !q.Has(question.Product) && p.attempts[0].isAboutOneThing():
		return r.decide(q, guesses, followUp) // "and Zephyr?" is not about the last product
	default:
		return p
	}
}
