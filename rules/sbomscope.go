package rules

import (
	"cmp"
	"slices"
	"time"
)

// An SBOMScope is one part of a product, such as its backend, with the SBOMs that were submitted for it, oldest first.
// Its name is restricted, and is empty for SBOMs that have no subject and were given no scope.
type SBOMScope struct {
	Name     string
	Evidence []Evidence
}

// SBOMScopes returns the scopes that the assessment must cover, in the order in which they were first submitted.
func (a *Assessment) SBOMScopes() []SBOMScope {
	var scopes []SBOMScope
	for _, e := range a.Evidence {
		if e.Type != SBOMType || e.Review.IsSetAside() || e.IsBeside() || a.isReplacedPlaceholder(e) {
			continue
		}
		i := slices.IndexFunc(scopes, func(s SBOMScope) bool { return s.Name == e.Scope })
		if i < 0 {
			i = len(scopes)
			scopes = append(scopes, SBOMScope{Name: e.Scope})
		}
		scopes[i].Evidence = append(scopes[i].Evidence, e)
	}

	var kept []SBOMScope
	for i, s := range scopes {
		if !slices.ContainsFunc(scopes[i+1:], s.isReplacedBy) {
			kept = append(kept, s)
		}
	}
	return kept
}

// IsBeside reports whether an SBOM counts beside the version's own. It adds findings, and meets no requirement.
func (e Evidence) IsBeside() bool { return e.Unnamed && e.Review == ReviewAccepted }

// isPlaceholder reports whether an SBOM is a link or a text with no scope, which stands for the whole product.
func (e Evidence) isPlaceholder() bool { return e.Scope == "" && e.File.ID == "" }

// isReplacedPlaceholder reports whether e is a placeholder that a named scope replaces.
// That is so if a named scope was accepted after e, or if e was rejected and there is any named scope.
func (a *Assessment) isReplacedPlaceholder(e Evidence) bool {
	if !e.isPlaceholder() {
		return false
	}
	isLater := false
	for _, other := range a.Evidence {
		if other.ID == e.ID {
			isLater = true
		}
		if other.Scope == "" || other.Review.IsSetAside() {
			continue
		}
		if e.Review == ReviewRejected || (isLater && other.Review == ReviewAccepted) {
			return true
		}
	}
	return false
}

// isReplacedBy reports whether all of s was rejected before next began. An SBOM that is exported again
// often has another subject, but is still the team's answer to the rejection. A name that a person gave
// to a scope does not change in that way, so there a new name means another part of the product.
func (s SBOMScope) isReplacedBy(next SBOMScope) bool {
	began := next.Evidence[0].Submitted.At
	for _, e := range s.Evidence {
		if e.ScopeGiven || e.Review != ReviewRejected || e.Reviewed.At.After(began) {
			return false
		}
	}
	return true
}

// supersedes reports whether accepting e removes the need to review an older submission.
// A link never supersedes an SBOM file, because the file's findings would still count.
func (e Evidence) supersedes(older Evidence) bool {
	switch {
	case e.Type != older.Type, e.Unnamed && !older.Unnamed:
		return false
	case e.Type != SBOMType || older.isPlaceholder():
		return true
	default:
		return e.Scope == older.Scope && (e.File.ID != "" || older.File.ID == "")
	}
}

// CountedSBOMs returns the SBOMs whose findings count, oldest first, among those that were read. In each scope
// they are the newest accepted one, and all later ones that await review. So only a review clears a finding.
// The newest that is accepted beside those counts too.
func (a *Assessment) CountedSBOMs(wasRead func(Evidence) bool) []Evidence {
	var counted []Evidence
	settled := map[string]bool{}
	hasBeside := map[string]bool{}
	for _, e := range slices.Backward(a.Evidence) {
		isCandidate := e.Type == SBOMType && (e.Review == ReviewPending || e.Review == ReviewAccepted)
		if !isCandidate || settled[e.Scope] || e.Unnamed && hasBeside[e.Scope] || !wasRead(e) {
			continue
		}
		counted = append(counted, e)
		if e.IsBeside() {
			hasBeside[e.Scope] = true
			continue
		}
		settled[e.Scope] = e.Review == ReviewAccepted
	}
	slices.Reverse(counted)
	return counted
}

// WithReview returns a copy of the assessment as it would be once the chosen SBOMs were accepted or retired.
func (a *Assessment) WithReview(outcome Review, chosen func(Evidence) bool) *Assessment {
	after := *a
	after.Evidence = slices.Clone(a.Evidence)
	for i, e := range after.Evidence {
		if e.Type == SBOMType && chosen(e) {
			after.Evidence[i].Review = outcome
			after.Evidence[i].Unnamed = false
		}
	}

	scans := map[string]Scan{}
	for _, s := range a.Scans {
		scans[s.EvidenceID] = s
	}
	wasRead := func(e Evidence) bool { return scans[e.ID].EvidenceID != "" }
	after.Scans = nil
	for _, e := range after.CountedSBOMs(wasRead) {
		after.Scans = append(after.Scans, scans[e.ID])
	}
	return &after
}

// An SBOMScopeState is the state of one scope.
type SBOMScopeState struct {
	SBOMScope
	State EvidenceState
	// Item is the submission that decides State.
	Item *Evidence
}

// SBOMScopeStates returns the state of each of the assessment's scopes at now.
func (p *Policy) SBOMScopeStates(a *Assessment, now time.Time) []SBOMScopeState {
	var all []SBOMScopeState
	for _, scope := range a.SBOMScopes() {
		state, item := p.evidenceState(scope.Evidence, SBOMType, now)
		all = append(all, SBOMScopeState{SBOMScope: scope, State: state, Item: item})
	}
	return all
}

// hasLapsed reports whether the scope had an accepted SBOM, which no longer counts.
func (s SBOMScopeState) hasLapsed() bool {
	wasAccepted := slices.ContainsFunc(s.Evidence, func(e Evidence) bool { return e.Review == ReviewAccepted })
	return wasAccepted && s.State != EvidenceAccepted
}

// priority decides which scope gives its state to the SBOM requirement. The lowest comes first.
func (s SBOMScopeState) priority() int {
	switch {
	case s.hasLapsed():
		return 0
	case s.State == EvidenceAccepted:
		return 1
	case s.State != EvidenceAwaiting:
		return 2
	default:
		return 3
	}
}

// sbomState returns one state for all the scopes. Testing can begin once one is accepted, unless another
// has lapsed. A scope that has never been accepted blocks only the sign-off.
func (e *evaluation) sbomState() (EvidenceState, *Evidence) {
	if len(e.sboms) == 0 {
		return EvidenceMissing, nil
	}
	first := slices.MinFunc(e.sboms, func(a, b SBOMScopeState) int {
		if order := cmp.Compare(a.priority(), b.priority()); order != 0 {
			return order
		}
		return compareExpiry(e.policy.Expiry(*a.Item), e.policy.Expiry(*b.Item))
	})
	return first.State, first.Item
}

// compareExpiry puts the earlier time first. The zero time means never, so it comes last.
func compareExpiry(a, b time.Time) int {
	if a.IsZero() || b.IsZero() {
		return b.Compare(a)
	}
	return a.Compare(b)
}

// sbomTitle uses the evidence's id to tell several scopes apart, since blockers are public and a scope's name is not.
func (e *evaluation) sbomTitle(item *Evidence) string {
	title := e.policy.Title(SBOMType)
	if len(e.sboms) > 1 {
		return title + " " + item.ID
	}
	return title
}
