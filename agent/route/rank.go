package route

import (
	"cmp"
	"slices"

	"prodsec/tools"
	"prodsec/tools/question"
)

// A guess is an intent with its probability.
type guess struct {
	intent
	probability float32
}

// rank returns all intents, the likeliest first.
func (r *Router) rank(q question.Question) []guess {
	m := r.model()
	features := m.Vocabulary.features(q)
	probabilities := m.Classifier.probabilities(features)
	m.Short.favour(features, probabilities)

	var guesses []guess
	for i, probability := range probabilities {
		guesses = append(guesses, guess{r.intents[i], probability})
	}
	sortGuesses(guesses)
	return guesses
}

func sortGuesses(guesses []guess) {
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(b.probability, a.probability) })
}

// weigh lowers the odds of an intent that needs a product when the question has no trace of one,
// and of one that takes no product when the question names one. It leaves out follow-ups.
func (r *Router) weigh(q question.Question, guesses []guess) []guess {
	const misfit = 0.1
	namesProduct := slices.ContainsFunc(q.All(question.Product), func(v question.Value) bool {
		return !v.Negated && !q.WordAt(v.To).Is("products apps")
	})
	hasNoTrace := !namesProduct && !r.hintsAtProduct(q)

	guesses = slices.Clone(guesses)
	for i, g := range guesses[:min(len(guesses), maxAttempts)] {
		takesNone := g.tool.Name != "" && g.tool.Class != tools.Approve && g.productArgument() == ""
		if namesProduct && takesNone || hasNoTrace && g.needsProduct() {
			guesses[i].probability *= misfit
		}
	}
	sortGuesses(guesses)
	return withoutFollowUp(guesses)
}

// hintsAtProduct reports whether a question has a pronoun, or a word that may be a name.
func (r *Router) hintsAtProduct(q question.Question) bool {
	isGeneral := r.model().Vocabulary.IsGeneral
	isUnusual := func(v question.Value) bool { return !isGeneral(q.Words[v.From].Text) }
	isCapitalised := func(v question.Value) bool { return q.Words[v.From].Capital }
	return q.Says("it, its") && len(q.Values) < 2 ||
		r.hasUnknownWord(q) ||
		slices.ContainsFunc(q.Maybe, isUnusual) ||
		slices.ContainsFunc(q.For(isGeneral).Strange(), isCapitalised)
}

// hasUnknownWord reports whether a word is in no example. With a pronoun, it is not the product's name.
func (r *Router) hasUnknownWord(q question.Question) bool {
	return len(q.For(r.model().Vocabulary.IsCommon).Strange()) > 0 && !q.Says(pronouns)
}

// withoutFollowUp removes that label, and shares out its probability.
func withoutFollowUp(guesses []guess) []guess {
	kept := slices.DeleteFunc(slices.Clone(guesses), func(g guess) bool { return g.label == followUp })
	var total float32
	for _, g := range kept {
		total += g.probability
	}
	for i := range kept {
		kept[i].probability /= total
	}
	return kept
}

// leader returns the likeliest intent of the likeliest group, with the probability of that group.
func leader(guesses []guess) guess {
	var lead guess
	for _, g := range guesses[:min(len(guesses), maxAttempts)] {
		var total float32
		for _, other := range guesses {
			if other.isLike(g.intent) {
				total += other.probability
			}
		}
		if total > lead.probability {
			lead = guess{g.intent, total}
		}
	}
	return lead
}
