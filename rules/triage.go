package rules

import (
	"slices"
	"time"
)

// Outcome is a reviewer's decision on a finding.
type Outcome string

// The outcomes of triage. Affected undoes any earlier one.
const (
	NotAffected Outcome = "not_affected"
	Fixed       Outcome = "fixed"
	Accepted    Outcome = "accepted"
	Affected    Outcome = "affected"
)

// A Triage is a decision on a finding. It holds in every version of the product that has the same package.
type Triage struct {
	Package
	IDs     []string `json:"ids"`
	Outcome Outcome  `json:"decision"`
	// Until, if set, is when the finding is open again: an accepted risk's date, or a VEX file's expiry.
	Until   time.Time `json:"until,omitzero"`
	Decided Act       `json:"decided"`
	// EvidenceID is the VEX file that it came from, if any.
	EvidenceID string `json:"evidence_id,omitempty"`
	// Scopes, if set, are the only ones that it applies to, as for a statement about one image.
	Scopes []string `json:"scopes,omitempty"`
}

// Clears reports whether the decision settles its finding at now. A nil one does not.
func (t *Triage) Clears(now time.Time) bool {
	return t != nil && t.Outcome != Affected && (t.Until.IsZero() || now.Before(t.Until))
}

// Triages are a product's decisions, oldest first.
type Triages []Triage

// On returns the latest decision on f, or nil. If f is in several scopes, it returns the weakest of their decisions.
func (all Triages) On(f Finding) *Triage {
	if len(f.Scopes) == 0 {
		return all.latest(f, "")
	}
	var weakest *Triage
	for _, scope := range f.Scopes {
		t := all.latest(f, scope)
		if t == nil || t.Outcome == Affected {
			return t
		}
		if weakest == nil || compareExpiry(t.Until, weakest.Until) < 0 {
			weakest = t
		}
	}
	return weakest
}

func (all Triages) latest(f Finding, scope string) *Triage {
	for i := range slices.Backward(all) {
		t := &all[i]
		holdsHere := len(t.Scopes) == 0 || slices.Contains(t.Scopes, scope)
		if holdsHere && t.Package == f.Package && ShareAnID(t.IDs, f.IDs) {
			return t
		}
	}
	return nil
}
