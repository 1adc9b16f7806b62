package portfolio

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/store/codec"
	"prodsec/tools"
	"prodsec/tools/card"
)

// This file has the filters on what a product requires: its services and its evidence.

// The values of [Filter.ServiceStatus] and [Filter.EvidenceStatus] that the rules do not have, or name otherwise.
const (
	waived    = "waived"
	pending   = "pending"
	submitted = "submitted"
)

// unsent are the states of evidence that the team still has to send.
var unsent = []string{string(rules.EvidenceMissing), string(rules.EvidenceRejected), string(rules.EvidenceExpired)}

// has returns a test of whether q picks anything. It is unknown if only an unanswered question could make it so.
func (s *Selector) has(q requirementQuery) test {
	unpacker := codec.Unpacker[requirement]{Code: codeRequirement(q.kind.names(s.c.Policy))}
	return func(_ string, version *standing) rules.Truth {
		packed := q.kind.in(version)
		switch {
		case slices.ContainsFunc(unpacker.Unpack(packed.required), q.picks):
			return rules.True
		case slices.ContainsFunc(unpacker.Unpack(packed.widest), q.picks):
			return rules.Unknown
		default:
			return rules.False
		}
	}
}

// showStates puts what q picks on each product's line, as in "DAST: running".
func (s *Selector) showStates(q requirementQuery) {
	s.show(func(p *product) string {
		states := tools.Convert(q.pick(p), func(r requirement) string {
			return s.c.Policy.Title(r.name) + ": " + card.Words(r.state)
		})
		return card.AndMore(states[:min(len(states), 3)], len(states))
	})
}

// A requirementFilter is a pair of arguments, such as service and service_status.
type requirementFilter struct {
	requirementQuery
	// field is the name of the first argument.
	field string
	// stateWords says the query's states.
	stateWords string
}

func (s *Selector) addService() error {
	name, err := findService(s.c.Policy, s.filter.Service)
	if err != nil {
		return err
	}
	s.filter.Service = name

	f := requirementFilter{field: "service", requirementQuery: requirementQuery{kind: serviceKind, name: name}}
	if status := s.filter.ServiceStatus; status != "" {
		f.states = []string{string(status)}
		f.stateWords = card.Words(status)
	}
	return s.addRequirement(f)
}

func (s *Selector) addEvidence() error {
	name, err := findEvidence(s.c.Policy, "evidence", s.filter.Evidence)
	if err != nil {
		return err
	}
	s.filter.Evidence = name

	f := requirementFilter{field: "evidence", requirementQuery: requirementQuery{kind: evidenceKind, name: name}}
	f.stateWords = s.filter.EvidenceStatus
	switch s.filter.EvidenceStatus {
	case "":
	case pending:
		f.states = []string{string(rules.EvidenceAwaiting)}
		f.stateWords = card.Words(rules.EvidenceAwaiting)
	case submitted:
		f.states = []string{string(rules.EvidenceAwaiting), string(rules.EvidenceAccepted)}
	default:
		f.states = []string{s.filter.EvidenceStatus}
	}
	return s.addRequirement(f)
}

func (s *Selector) addRequirement(f requirementFilter) error {
	isExcluded := f.name != "" && s.use(f.field)
	hasState := len(f.states) > 0
	statusField := f.field + "_status"
	switch {
	case isExcluded && hasState:
		const format = "What is not required has no state. To invert %s, name it in not, and not %s."
		return tools.BadArgument("not", format, statusField, f.field)
	case hasState && f.isNamed():
		s.addStateOfOne(f, s.use(statusField))
	case hasState:
		s.addStateOfAny(f, s.use(statusField))
	case f.name != "":
		s.addRequired(f, isExcluded)
	}
	return nil
}

func (s *Selector) addRequired(f requirementFilter, inverted bool) {
	title := f.field
	if f.isNamed() {
		title = s.c.Policy.Title(f.name)
		s.showStates(f.requirementQuery)
	}
	is, isNot := card.Clause("requires", "require", title), card.Clause("does not require", "do not require", title)
	s.keep(inverted, s.has(f.requirementQuery), is, isNot)
}

// addStateOfOne keeps only the products that have the requirement, even when it is inverted.
// Inverted, it also leaves out those that are excused from it.
func (s *Selector) addStateOfOne(f requirementFilter, inverted bool) {
	s.showStates(requirementQuery{kind: f.kind, name: f.name})
	title := s.c.Policy.Title(f.name)
	words := card.Modifier("with " + title + " " + f.stateWords)
	if inverted {
		other := "neither " + f.stateWords + " nor waived"
		if f.stateWords == waived {
			other = "not waived"
		}
		words = card.Clause("requires", "require", title+" ("+other+")")
		f.states = append(f.states, waived)
		f.except = true
	}
	s.keep(false, s.has(f.requirementQuery), words, card.Phrase{})
}

func (s *Selector) addStateOfAny(f requirementFilter, inverted bool) {
	s.showStates(f.requirementQuery)
	words := f.field + " " + f.stateWords
	s.keep(inverted, s.has(f.requirementQuery), card.Modifier("with some "+words), card.Modifier("with no "+words))
}

func (s *Selector) addMissingEvidence() error {
	if s.filter.MissingEvidence == "" {
		return nil
	}
	name, err := findEvidence(s.c.Policy, "missing_evidence", s.filter.MissingEvidence)
	if err != nil {
		return err
	}
	s.filter.MissingEvidence = name

	q := requirementQuery{kind: evidenceKind, name: name, states: unsent}
	words := "missing " + evidenceWords(s.c.Policy, name)
	s.keep(s.use("missing_evidence"), s.has(q), card.Modifier(words), card.Modifier("not "+words))
	if q.isNamed() {
		q.states = nil
	}
	s.showStates(q)
	return nil
}

func evidenceWords(policy *rules.Policy, name string) string {
	if name == Any {
		return "evidence"
	}
	return policy.Title(name)
}

// findService returns the policy's name for a service, or "" for "".
func findService(policy *rules.Policy, typed string) (string, error) {
	if typed == "" {
		return "", nil
	}
	found, err := tools.KnownNames("service", policy.Services()).Find(typed)
	if err != nil {
		return "", err
	}
	return found[0].ID, nil
}

// findEvidence returns the name of an evidence type that is typed by its name or its title, or [Any], or "" for "".
func findEvidence(policy *rules.Policy, field, typed string) (string, error) {
	if typed == "" || strings.EqualFold(typed, Any) {
		return strings.ToLower(typed), nil
	}
	types := tools.Convert(policy.EvidenceTypes, func(t rules.EvidenceType) tools.Choice {
		return tools.Choice{ID: t.Name, Name: t.Title}
	})
	found, err := tools.Known{Field: field, Noun: "evidence type", Values: types}.Find(typed)
	if err != nil {
		return "", err
	}
	return found[0].ID, nil
}
