package question

import "slices"

// singular are the kinds of which a product or a control has one, so "AWS and Azure" means either.
var singular = []Kind{Person, Type, Environment, Framework, Family, Team, Control, Vulnerability, Finding, Severity,
	Document, Version}

// joinAlternatives reads the "or" between two values. After a negated value, it negates the next one too.
// Between two of a kind, it makes them alternatives. Any other "or" between values is a value itself.
// A value that is said twice in a row is kept once.
func joinAlternatives(q Question) []Value {
	var values []Value
	for i, v := range q.Values {
		if i == 0 {
			values = append(values, v)
			continue
		}
		previous := values[len(values)-1]
		if v.repeats(previous) {
			q.spend(v)
			continue
		}

		between := Question{Words: q.Words[previous.To:v.From]}
		isNear := len(between.Words) <= 2
		isInList := len(between.Words) == 0 && q.Words[v.From].AfterMark || isNear && between.Says("and")
		isSameKind := previous.Kind == v.Kind
		meansOr := between.Says("or, vs, versus") || isInList && isSameKind && v.excludes(previous)
		switch {
		case !meansOr, v.Negated && previous.Negated && !between.Says("or, vs, versus"):
		case !v.Negated && q.negatesWhatFollows(previous):
			v.Negated = true
		case isSameKind && isNear && !v.Negated && !previous.Negated:
			v.isAlternative = v.Kind != Product
		default:
			values = append(values, Value{Kind: Or, Title: "or", Typed: "or", From: v.From, To: v.From})
		}
		values = append(values, v)
	}
	return values
}

// excludes reports whether nothing can have both v and another value of its kind.
func (v Value) excludes(other Value) bool {
	return slices.Contains(singular, v.Kind) || v.Kind == Label && v.Detail == other.Detail
}

// negatesWhatFollows reports whether a value's negation goes on past an "or". That of "unsigned" is in the word itself,
// and "not ready" is the name of a verdict.
func (q Question) negatesWhatFollows(v Value) bool {
	return v.Negated && !v.IsState(Ready) && commonPhrases().at(q, v.From).Negated != v.Negated
}

func (v Value) repeats(other Value) bool {
	isSame := v.Kind == other.Kind && v.Name == other.Name && v.Detail == other.Detail && v.Negated == other.Negated
	return isSame && v.Name != "" && v.Kind != Product
}

// Variants returns a question for each of several alternatives, as in "Billing and Search" or "on AWS or Azure".
// If there are none, it returns q alone.
func (q Question) Variants() []Question {
	group := q.alternatives()
	if len(group) < 2 {
		return []Question{q}
	}

	var variants []Question
	for _, kept := range group[:min(len(group), maxOptions)] {
		variant := q
		variant.Values = slices.Clone(q.Values)
		for _, other := range group {
			variant.Values[other].taken = other != kept
		}
		variants = append(variants, variant)
	}
	return variants
}

// TopicVariants is [Question.Variants] for two strange words, as in "lodash or log4j".
func (q *Question) TopicVariants() []Question {
	runs := q.Strange()
	if len(runs) != 2 || runs[1].From != runs[0].To+1 || !q.Words[runs[0].To].Is("or") {
		return []Question{*q}
	}
	variants := []Question{*q, *q}
	for i := range variants {
		variants[i].Words = slices.Clone(q.Words)
		variants[i].spend(runs[1-i])
	}
	return variants
}

// alternatives returns the indexes of all products, or else of the first values that are alternatives.
func (q Question) alternatives() []int {
	var products, others []int
	for i, v := range q.Values {
		switch {
		case v.Kind == Product && !v.Negated:
			products = append(products, i)
		case v.isAlternative && len(others) == 0:
			others = []int{i - 1, i}
		case v.isAlternative && others[len(others)-1] == i-1:
			others = append(others, i)
		}
	}
	if len(products) > 1 {
		return products
	}
	return others
}
