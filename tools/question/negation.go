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

		target, ok := negatedBy(q, i)
		if !ok {
			kept = append(kept, v)
			continue
		}
		q.spend(v)
		if target < i {
			kept[len(kept)-1].Negated = true
		} else {
			values[target].Negated = !values[target].Negated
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
		before := q.WordAt(v.From - 1).Text
		_, isInValue := q.ValueAt(v.From - 1)
		isOff := before == "off" && !isInValue && v.Kind == Environment
		isLeftOut := slices.Contains([]string{"leave", "leaving", "keep", "filter"}, before) && q.WordAt(v.To).Text == "out"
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

// negatedBy returns the index of the value that the negation at index i applies to.
func negatedBy(q Question, i int) (int, bool) {
	negation := q.Values[i]
	word := q.Words[negation.From].Text
	end := negation.To
	if i > 0 && negation.From-q.Values[i-1].To <= 1 && q.Values[i-1].Kind != Negation {
		isOwner := q.Values[i-1].Kind == Person || q.Values[i-1].Kind == Team
		disowns := isOwner && slices.Contains([]string{"own", "run", "manage"}, q.WordAt(end).Text)
		if disowns || word == "excluded" || word == "aside" && end == negation.From+1 {
			return i - 1, true // "that Bob does not own", or "AWS excluded"
		}
	}
	for next := i + 1; next < len(q.Values); next++ {
		v := q.Values[next]
		hasMark := slices.ContainsFunc(q.Words[end:v.From+1], func(w Word) bool { return w.AfterMark })
		if hasMark || v.From-end > maxNegationGap || v.Kind == Negation {
			return 0, false
		}

		switch {
		case v.Kind == Product && (v.From > end+1 || !isLastInClause(q, v)), v.Kind == Version:
			end = v.To // "why isn't Billing ready?" negates the state
		case slices.Contains([]string{"none", "nothing", "nobody", "never"}, word):
			return next, slices.Contains([]Kind{State, Service, Evidence, Answer}, v.Kind)
		default:
			return next, true
		}
	}
	return 0, false
}

func isLastInClause(q Question, v Value) bool { return v.To == len(q.Words) || q.Words[v.To].AfterMark }

// singular are the kinds of which a product or a control has one, so "AWS and Azure" means either.
var singular = []Kind{Person, Type, Environment, Framework, Family, Team, Control, Vulnerability, Document, Version}

// joinAlternatives reads the "or" between two values. After a negated value, it negates the next one too.
// Between two of a kind, it makes them alternatives. Any other "or" between values is a value itself.
func joinAlternatives(q Question) []Value {
	var values []Value
	for _, v := range q.Values {
		if len(values) == 0 {
			values = append(values, v)
			continue
		}

		previous := values[len(values)-1]
		between := Question{Words: q.Words[previous.To:v.From]}
		isOr := between.Says("or", "vs", "versus")
		isList := len(between.Words) == 0 && q.Words[v.From].AfterMark || len(between.Words) <= 2 && between.Says("and")
		isSameKind := previous.Kind == v.Kind
		switch {
		case isSameKind && v.Kind != Product && v.Name != "" && v.Name == previous.Name && v.Detail == previous.Detail && v.Negated == previous.Negated:
			q.spend(v) // it is said twice
			continue
		case !isOr && (!isList || !isSameKind || !slices.Contains(singular, v.Kind)):
		case previous.Negated:
			v.Negated = true
		case isSameKind && !v.Negated && len(between.Words) <= 2:
			v.isAlternative = v.Kind != Product
		default:
			values = append(values, Value{Kind: Or, Title: "or", Typed: "or", From: v.From, To: v.From})
		}
		values = append(values, v)
	}
	return values
}
