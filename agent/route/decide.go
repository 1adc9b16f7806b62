package route

import (
	"fmt"
	"slices"

	"prodsec/tools"
	"prodsec/tools/question"
)

// The probabilities at which the router acts. That of an intent includes those of the intents that are like it.
const (
	// sure is enough to answer.
	sure = 0.7
	// likely is enough to open a form, to ask which product is meant, or to try a search.
	likely = 0.4
	// possible is enough to be offered.
	possible = 0.005

	maxAttempts = 6
)

// usualFor knows the words of an intent's questions. All the questions about one product share theirs.
func (r *Router) usualFor(in intent, moreLabels ...string) func(string) bool {
	labels := append([]string{in.label}, moreLabels...)
	for _, other := range r.intents {
		if in.Group == tools.AboutProduct && other.Group == in.Group {
			labels = append(labels, other.label)
		}
	}
	return r.model().Vocabulary.usualFor(labels...)
}

// decide plans a question from its ranked intents. The words of moreLabels are usual in it too.
func (r *Router) decide(q question.Question, guesses []guess, moreLabels ...string) Plan {
	lead := leader(guesses)
	p := Plan{Question: q}
	for _, g := range guesses {
		if g.tool.Name != "" && p.isWorthTrying(g, lead.intent) {
			p.attempts = append(p.attempts, r.try(g, q, moreLabels...))
			p.Tools = appendNew(p.Tools, g.tool.Name)
		}
	}
	confidence := p.chooseBest(lead)

	switch best := p.attempts[0]; {
	case r.isForeign(q):
		r.offer(&p)
	case lead.label == remark && lead.probability >= likely && (best.doubtful == "" || lead.probability >= sure):
		p.Outcome = Remark
		r.offerProduct(&p)
		if lead.probability < sure {
			r.offer(&p)
		}
	case confidence < likely && best.doubtful == "":
		r.offer(&p)
	case best.tool.Class == tools.Approve && best.Form == "":
		r.declineApproval(&p)
	default:
		r.actOnBest(&p, confidence, moreLabels)
	}
	return p
}

// actOnBest completes a plan whose best attempt is at least likely.
func (r *Router) actOnBest(p *Plan, confidence float32, moreLabels []string) {
	if asked := r.askForMore(p, moreLabels); asked {
		return
	}
	switch best := p.attempts[0]; {
	case best.tool.Class != tools.Read:
		p.offerForm()
	case best.usesAll() && confidence >= sure && (!best.Searches || isOnTopic(p.Question)):
		p.answer(best)
	case best.usesAll() && best.Searches:
		r.offer(p)
		p.Outcome = Search
		p.Calls = best.requests()
	default:
		r.offer(p)
	}
}

// isOnTopic reports whether a question is plainly about our work. Any other "how do I" needs a close match.
func isOnTopic(q question.Question) bool {
	return len(q.Values) > 0 ||
		q.Says("search, find, guide, guides, docs, documents, control, controls, auditor, audit")
}

// isWorthTrying is true of the likeliest intents, and of those that could stand in for the leader.
func (p *Plan) isWorthTrying(g guess, lead intent) bool {
	isLikely := len(p.attempts) == 0 || g.probability >= possible && len(p.attempts) < maxAttempts
	canStandIn := g.label == lead.label || g.isLike(lead) && g.Group != tools.AboutProduct
	mayBeFilters := g.tool.Purpose == tools.ListsProducts && len(p.Question.Values) > 0 && !p.Question.Has(things...)
	return isLikely || canStandIn || mayBeFilters
}

// chooseBest moves the best attempt to the front, and returns the confidence in it.
func (p *Plan) chooseBest(lead guess) float32 {
	i := slices.IndexFunc(p.attempts, func(a attempt) bool { return a.label == lead.label })
	if i < 0 {
		return 0
	}
	confidence := lead.probability
	standIn := slices.IndexFunc(p.attempts, p.attempts[i].canBeAnsweredBy)
	list := slices.IndexFunc(p.attempts, p.isListInPlaceOf(p.attempts[i]))
	if standIn >= 0 {
		i = standIn
	} else if list >= 0 && confidence >= likely {
		i = list
		confidence = sure
	}

	best := p.attempts[i]
	p.attempts = slices.Insert(slices.Delete(p.attempts, i, i+1), 0, best)
	if best.usesAll() && !best.Searches {
		return p.confidenceAmongRivals(confidence)
	}
	return confidence
}

// canBeAnsweredBy reports whether other uses every value, and is a itself or can stand in for it.
// If a fails only on a strange word, an unlikely intent that happens to know that word is no better.
func (a attempt) canBeAnsweredBy(other attempt) bool {
	const rival = 0.15
	failsOnValue := len(a.left) > 0 || len(a.lacking) > 0
	usesWords := question.Question{Values: other.calls[0].values}.Has(question.Topic)
	if other.Searches && other.label != a.label && failsOnValue {
		return false // a search takes any value, and applies none
	}
	isFit := other.label == a.label || failsOnValue || usesWords || other.probability >= rival
	return isFit && other.isLike(a.intent) && other.usesAll()
}

// isListInPlaceOf is for a question such as "where did DAST fail?". That is worded like a question about one product,
// but it names none, and all that it says is a filter.
func (p *Plan) isListInPlaceOf(lead attempt) func(attempt) bool {
	asksWhich := p.Question.Says("where, who, which, whose, anything, anywhere, anyone, what is, what has")
	namesNone := lead.Group == tools.AboutProduct && lead.lacksProduct() && len(p.Question.Maybe) == 0
	return func(a attempt) bool {
		isFilteredList := a.tool.Purpose == tools.ListsProducts && a.usesAll() && len(a.calls[0].values) > 1
		return asksWhich && namesNone && isFilteredList
	}
}

// confidenceAmongRivals adjusts the confidence in the best attempt by how well its rivals take the question.
func (p *Plan) confidenceAmongRivals(confidence float32) float32 {
	const (
		unfit  = 0.3 // what is left of the probability of a rival that uses less of the question
		fitter = 2   // how many times more a rival counts if it uses words that the best attempt ignores
	)
	best := p.attempts[0]
	var total float32 = 1
	for _, a := range p.attempts[1:] {
		switch {
		case a.isLike(best.intent), a.tool.Class != tools.Read:
		case !a.usesAll(), len(a.strange) > 0 && len(best.strange) == 0:
			total -= (1 - unfit) * a.probability
		case len(best.strange) > 0 && len(a.strange) == 0 && !a.Searches:
			total += fitter * a.probability
		}
	}
	return confidence / total
}

// answer adds an attempt's calls to the plan.
func (p *Plan) answer(a attempt) {
	p.Outcome = Answered
	p.Calls = append(p.Calls, a.requests()...)
	p.remember(a)
	for _, c := range a.calls {
		if c.product.Guessed {
			p.Notes = appendNew(p.Notes, fmt.Sprintf("I took “%s” to mean %s.", c.product.Typed, c.product.Title))
		}
	}
}

func appendNew(texts []string, text string) []string {
	if slices.Contains(texts, text) {
		return texts
	}
	return append(texts, text)
}
