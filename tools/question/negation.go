package question

import "slices"

// maxNegationGap is the most words that can stand between a negation and its value.
const maxNegationGap = 4

// attachNegations makes each negation part of the value that it negates. One that has none stays a value.
func attachNegations(q Question) []Value {
	readLackAsNegation(q)
	negateByParticle(q)
	values := slices.Clone(q.Values)
	var kept []Value
	for i, v := range values {
		if v.Kind != Negation {
			kept = append(kept, values[i])
			continue
		}
		if q.WordAt(v.From-1).Text == "or" && q.Words[v.From].Text == "not" && isLastInClause(q, v) {
			continue // "ready or not?" negates nothing
		}

		if negatesPrevious(q, i) {
			q.spend(v)
			kept[len(kept)-1].Negated = true
		} else if next, ok := negatedNext(q, i); ok {
			q.spend(v)
			values[next].Negated = !values[next].Negated
		} else {
			kept = append(kept, v)
		}
	}
	return kept
}

// readLackAsNegation is for "lacking a sign-off" and "missing an API". Only evidence and testing can be missing.
func readLackAsNegation(q Question) {
	for i, v := range q.Values[:max(0, len(q.Values)-1)] {
		next := q.Values[i+1]
		canBeAbsent := next.Kind == Answer || next.IsState(SignedOff, Assessed, Ready, Implemented, Waived)
		if v.IsState(Missing) && canBeAbsent && next.From-v.To <= 1 {
			q.Values[i] = Value{Kind: Negation, From: v.From, To: v.To, Title: v.Title, Typed: v.Typed}
		}
	}
}

// negateByParticle is for "off AWS" and "leaving CIS out".
func negateByParticle(q Question) {
	for i, v := range q.Values {
		before := q.WordAt(v.From - 1)
		_, isInValue := q.ValueAt(v.From - 1)
		isOff := before.Is("off") && !isInValue && v.Kind == Environment
		isLeftOut := before.Is("leave leaving keep filter") && q.WordAt(v.To).Is("out")
		if isOff || isLeftOut {
			q.Values[i].Negated = true
			q.Words[v.From-1].isSpent = true
		}
	}
}

func (q Question) spend(v Value) {
	for at := v.From; at < v.To; at++ {
		q.Words[at].isSpent = true
	}
}

// negatesPrevious reports whether the negation at index i follows its value, as in "that Bob does not own" and
// "AWS excluded".
func negatesPrevious(q Question, i int) bool {
	negation := q.Values[i]
	if i == 0 || negation.From-q.Values[i-1].To > 1 || q.Values[i-1].Kind == Negation {
		return false
	}
	isOwner := q.Values[i-1].Kind == Person || q.Values[i-1].Kind == Team
	disowns := isOwner && q.WordAt(negation.To).Is("own run manage")
	return disowns || q.Words[negation.To-1].Is("excluded aside")
}

// negatedNext returns the index of the later value that the negation at index i applies to.
func negatedNext(q Question, i int) (int, bool) {
	negation := q.Values[i]
	word := q.Words[negation.From]
	end := negation.To
	for next := i + 1; next < len(q.Values); next++ {
		v := q.Values[next]
		hasMark := slices.ContainsFunc(q.Words[end:v.From+1], func(w Word) bool { return w.AfterMark })
		// "Not both A and B" denies neither.
		hasBoth := slices.ContainsFunc(q.Words[end:v.From], func(w Word) bool { return w.Is("both") })
		if hasMark || hasBoth || v.From-end > maxNegationGap || v.Kind == Negation {
			return 0, false
		}

		isSubject := v.Kind == Product || v.Kind == Version
		switch {
		case isSubject && !setsAside(q, negation, v):
			end = v.To // "why isn't Billing ready?" negates the state
		case word.Is("none nothing nobody"):
			// "Products nobody has assessed" is a filter, but "nothing is blocked, right?" asks for what is.
			beginsClause := negation.From == 0 || word.AfterMark || q.WordAt(negation.From-1).Is(auxiliaries+" so that")
			return next, v.Kind == State && (!beginsClause || q.WordAt(negation.From-1).Is(having))
		case word.Is("never"):
			return next, slices.Contains([]Kind{State, Service, Evidence, Answer}, v.Kind)
		default:
			return next, true
		}
	}
	return 0, false
}

const auxiliaries = "is are was were has have had do does did ca can could wo would should why"

// setsAside reports whether a negation is of a product or a version, as in "the gateway, not CloudSync".
func setsAside(q Question, negation, v Value) bool {
	word := q.Words[negation.From]
	isOfVerb := word.Is("not") && q.WordAt(negation.From-1).Is(auxiliaries) ||
		word.Is("no nothing none nobody never cannot")
	isFar := slices.ContainsFunc(q.Words[negation.To:v.From], func(w Word) bool { return !w.Is("the current") })
	return !isOfVerb && !isFar
}

func isLastInClause(q Question, v Value) bool { return v.To == len(q.Words) || q.Words[v.To].AfterMark }
