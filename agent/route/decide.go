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
	p := Plan{Question: q}
	lead, confidence := leader(guesses)
	for _, g := range guesses {
		isWorthTrying := len(p.attempts) == 0 || g.probability >= possible && len(p.attempts) < maxAttempts ||
			g.isLike(lead) && (g.Group != tools.AboutProduct || g.label == lead.label) ||
			g.tool.Purpose == tools.ListsProducts && len(q.Values) > 0 && !q.Has(things...)
		if g.tool.Name != "" && isWorthTrying {
			p.attempts = append(p.attempts, try(g, q, r.usualFor(g.intent, moreLabels...)))
			p.Tools = appendNew(p.Tools, g.tool.Name)
		}
	}
	p.putFirst(lead)
	best := p.attempts[0]
	if best.isLike(lead) && best.usesAll() && !best.Searches {
		confidence = p.confidenceAmongRivals(confidence)
	}

	switch {
	case lead.label == remark && confidence >= likely:
		p.Outcome = Remark
		r.offerProduct(&p)
		if confidence < sure {
			r.offer(&p)
		}
	case confidence < likely || !best.isLike(lead):
		r.offer(&p)
	case best.tool.Class == tools.Approve:
		r.declineApproval(&p)
	case r.askForMore(&p, moreLabels):
	case best.tool.Class != tools.Read:
		r.offerForm(&p)
	case best.usesAll() && best.Searches && confidence < sure:
		r.offer(&p)
		p.Outcome = Search
		p.Calls = best.requests()
	case best.usesAll() && confidence >= sure:
		p.answer(best)
	default:
		r.offer(&p)
	}
	return p
}

// leader returns the likeliest intent of the likeliest group, and the probability of that group.
func leader(guesses []guess) (lead intent, confidence float32) {
	for _, g := range guesses[:min(len(guesses), maxAttempts)] {
		var total float32
		for _, other := range guesses {
			if other.isLike(g.intent) {
				total += other.probability
			}
		}
		if total > confidence {
			lead = g.intent
			confidence = total
		}
	}
	return lead, confidence
}

// putFirst moves the best attempt to the front. That is the first one like lead that uses every value, or else lead's.
func (p *Plan) putFirst(lead intent) {
	i := slices.IndexFunc(p.attempts, func(a attempt) bool { return a.label == lead.label })
	if i < 0 {
		return
	}
	// If lead only fails on a strange word, an unlikely intent that happens to know the word is no better.
	const rival = 0.15
	hasLeft := len(p.attempts[i].left) > 0 || len(p.attempts[i].lacking) > 0
	fits := func(a attempt) bool {
		return a.isLike(lead) && a.usesAll() && (a.label == lead.label || hasLeft && !a.Searches || a.probability >= rival)
	}
	if j := slices.IndexFunc(p.attempts, fits); j >= 0 {
		i = j
	}
	if i > 0 {
		best := p.attempts[i]
		p.attempts = slices.Insert(slices.Delete(p.attempts, i, i+1), 0, best)
	}
}

// confidenceAmongRivals adjusts the confidence in the best attempt by how well its rivals take the question.
func (p *Plan) confidenceAmongRivals(confidence float32) float32 {
	const (
		unfit  = 0.3 // what is left of the probability of a rival that cannot use every value
		fitter = 2   // how many times more a rival counts if it uses words that the best attempt ignores
	)
	best := p.attempts[0]
	var total float32 = 1
	for _, a := range p.attempts[1:] {
		switch {
		case a.isLike(best.intent):
		case !a.usesAll():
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
