package portfolio

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools/question"
)

func (b *filterBuilder) takeService() {
	name, state := b.takePair(question.Service, question.Required, question.Started, question.Running,
		question.Blocked, question.Failed, question.Complete, question.Waived, question.Missing, question.Pending,
		question.Open)
	if name != question.Any {
		b.Service = name
	}

	switch state.Name {
	case "":
		if state.Negated && b.q.Says("skip, skips") {
			b.not.Set("service", state)
		} else if state.Negated { // "has had no DAST"
			b.setServiceStatus(rules.ServiceComplete, true)
		}
	case question.Required:
		b.not.Set("service", state)
	case question.Started:
		b.setServiceStatus(rules.ServiceNotStarted, !state.Negated)
	case question.Missing, question.Pending, question.Open:
		b.setServiceStatus(rules.ServiceComplete, !state.Negated)
	default:
		b.setServiceStatus(rules.ServiceStatus(state.Name), state.Negated)
	}
}

func (b *filterBuilder) setServiceStatus(status rules.ServiceStatus, negated bool) {
	b.ServiceStatus = status
	b.not.Set("service_status", question.Value{Negated: negated})
}

func (b *filterBuilder) takeEvidence() {
	name, state := b.takePair(question.Evidence, question.Required, question.Missing, question.Submitted,
		question.Pending, question.Accepted, question.Rejected, question.Expired, question.Waived, question.Complete)
	if name == "" && b.q.Says("all their evidence, all of their evidence, all the evidence, all evidence") {
		all, _ := b.q.TakeEither(question.Evidence)
		name = all.Name
		state = question.Value{Kind: question.State, Name: question.Complete, Negated: all.Negated}
	}
	if name == "" && b.q.Says("document, documents, docs, submission, submissions") {
		state, _ = b.q.TakeState(question.Missing, question.Pending, question.Rejected, question.Expired)
		name = question.Any
	}
	if name == "" || name == question.Any && state.Name == "" {
		return
	}

	switch state.Name {
	case question.Required:
		b.Evidence = name
		b.not.Set("evidence", state)
	case question.Missing:
		b.MissingEvidence = name
		b.not.Set("missing_evidence", state)
		if !state.Negated && b.q.Says("both") {
			b.setAlsoMissing(b.q.Take(question.Evidence).Name)
		}
	case "", question.Submitted, question.Complete:
		b.setSubmitted(name, state)
	default:
		b.EvidenceStatus = b.not.Set("evidence_status", state)
		if name != question.Any {
			b.Evidence = name
		}
	}
}

// setAlsoMissing adds a second type of evidence, for which missing_evidence has no room.
func (b *filterBuilder) setAlsoMissing(name string) {
	if name != "" {
		b.Evidence = name
		b.EvidenceStatus = question.Missing
	}
}

// setSubmitted is for "has sent an SBOM", "with an SBOM" and "with no SBOM".
func (b *filterBuilder) setSubmitted(name string, state question.Value) {
	switch {
	case state.Negated && b.q.Says("skip, skips"):
		b.Evidence = name
		b.not.Set("evidence", state)
	case state.Negated:
		b.MissingEvidence = name
	case name == question.Any && (state.Name == question.Complete || b.q.Says("all, every")):
		b.MissingEvidence = name
		b.not = append(b.not, "missing_evidence")
	case state.Name != "" || b.q.Says("has, have, with, got"):
		b.Evidence = name
		b.EvidenceStatus = question.Submitted
	default:
		b.Evidence = name
	}
}

// takePair takes a service or a type of evidence, and the nearest of the states that can be said of it.
// A negation of either negates the pair, as in "has had no DAST done". If there is no state, its name is empty.
// A word such as "testing" or "evidence", which names no one requirement, is taken only with a state.
func (b *filterBuilder) takePair(kind question.Kind, states ...string) (name string, state question.Value) {
	left := b.q.Left()
	subject, ok := requirementIn(left, kind)
	if !ok {
		return "", question.Value{}
	}
	state = nearestState(left, subject, states)

	// What is needed, begun or finished of "testing" is not known of any one service.
	isOfAllTesting := kind == question.Service && state.IsState(question.Required, question.Started, question.Complete)
	if subject.Name == question.Any && (state.Name == "" || isOfAllTesting) {
		return "", question.Value{}
	}

	b.q.CoverIf(func(v question.Value) bool {
		return v.From == subject.From || v.Kind == kind && v.Name == question.Any && !v.Negated
	})
	b.coverState(state, subject)
	state.Negated = state.Negated != subject.Negated
	return subject.Name, state
}

// coverState takes a requirement's state, and the words that only go with it, as in "still needs to finish DAST".
func (b *filterBuilder) coverState(state, subject question.Value) {
	isNeed := state.IsState(question.Required, question.Missing)
	b.q.CoverIf(func(v question.Value) bool {
		isItsVerb := isNeed && state.From < v.From && v.From < subject.From && !v.Negated &&
			v.IsState(question.Submitted, question.Complete)
		return isItsVerb || v.IsState(state.Name) && v.From == state.From
	})
	if state.Name != question.Required {
		b.q.CoverStates(question.Required)
	}
}

// requirementIn returns the first value of a kind, and prefers one that has a name.
func requirementIn(values []question.Value, kind question.Kind) (question.Value, bool) {
	all := question.Question{Values: values}.All(kind)
	if len(all) == 0 {
		return question.Value{}, false
	}
	named := slices.IndexFunc(all, func(v question.Value) bool { return v.Name != question.Any })
	found := all[max(named, 0)]
	return found, len(found.Options) == 0
}

// farthest is the most words that can stand between a requirement and its state.
const farthest = 7

// nearestState returns the one of these states that is said of a requirement, or the zero Value.
func nearestState(values []question.Value, subject question.Value, states []string) question.Value {
	var nearest question.Value
	shortest := farthest
	for _, v := range values {
		if !v.IsState(states...) || isOfSomethingElse(v, subject, values) {
			continue
		}
		if distance := distanceOf(v, subject); distance <= shortest {
			nearest = v
			shortest = distance
		}
	}
	return nearest
}

// distanceOf counts the words between a state and a requirement, but moves the states that say more or less.
func distanceOf(state, subject question.Value) int {
	distance := wordsBetween(state, subject)
	if state.IsEarlier() != subject.IsEarlier() {
		distance = farthest - 1
	}
	switch {
	case distance > farthest:
		return distance
	case state.IsState(question.Required) && !state.Negated:
		return farthest // any other state says more, as in "needs DAST and has not started it"
	case state.IsState(question.Required, question.Missing) && !state.IsEarlier():
		return -1 // the verb after it says less, as in "still needs to finish DAST"
	default:
		return distance
	}
}

func wordsBetween(a, b question.Value) int { return max(a.From-b.To, b.From-a.To) }

// isOfSomethingElse reports whether a state is said of the product, as in "blocked products that need DAST",
// or stands nearer to another requirement.
func isOfSomethingElse(state, subject question.Value, values []question.Value) bool {
	distance := wordsBetween(state, subject)
	if state.IsState(question.Blocked) && state.From < subject.From && distance > 1 {
		return true
	}
	return slices.ContainsFunc(values, func(v question.Value) bool {
		isRequirement := (v.Kind == question.Service || v.Kind == question.Evidence) && v.Name != question.Any
		return isRequirement && v.Kind != subject.Kind && wordsBetween(state, v) < distance
	})
}
