package review

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// An Effect is what a decision on an SBOM would do. It is restricted.
type Effect struct {
	// Replaces are the SBOMs that would no longer stand, and Stays names the other scopes, which would.
	Replaces    []scan.Source `json:"replaces"`
	OtherScopes []string      `json:"other_scopes"`
	// Going are the first of GoingTotal blocking findings that would go with them. Remaining counts the others.
	Going      []rules.Finding `json:"going"`
	GoingTotal int             `json:"going_total"`
	Remaining  int             `json:"remaining"`
}

// An SBOM is what a reviewer should know of one SBOM.
type SBOM struct {
	// Components and Assessed are zero for a link. Shortfall, if set, is why it is too thin for the policy.
	Components int    `json:"components"`
	Assessed   int    `json:"assessed"`
	Shortfall  string `json:"shortfall,omitempty"`
	// Accepting is set while it awaits review. Retiring is set otherwise, if the product has other scopes.
	Accepting *Effect `json:"accepting,omitempty"`
	Retiring  *Effect `json:"retiring,omitempty"`
}

// SBOMOf returns nil for evidence that is not an SBOM.
func SBOMOf(c *tools.Context, f rules.Facts, item rules.Evidence) *SBOM {
	if item.Type != rules.SBOMType {
		return nil
	}
	c.Restrict()
	a, review := f.Assessment, &SBOM{}
	scanned := a.ScanOf(item.ID)
	if scanned != nil {
		review.Components, review.Assessed = scanned.Listed, scanned.Assessed
	}
	if item.Review != rules.ReviewRejected {
		shortfall, _ := c.Policy.Findings.Shortfall(scanned)
		review.Shortfall = shortfall.Problem
	}
	switch {
	case item.Review == rules.ReviewPending:
		after := a.WithReview(rules.ReviewAccepted, func(e rules.Evidence) bool { return e.ID == item.ID })
		review.Accepting = effectOf(c, f, after, item.Scope)
		review.Accepting.Replaces = append(rejectionsAnsweredBy(a, item.Scope), review.Accepting.Replaces...)
	case len(a.SBOMScopes()) > 1:
		after := a.WithReview(rules.ReviewRetired, func(e rules.Evidence) bool { return e.Scope == item.Scope })
		review.Retiring = effectOf(c, f, after, item.Scope)
	}
	return review
}

func effectOf(c *tools.Context, f rules.Facts, after *rules.Assessment, scope string) *Effect {
	const shown = 5
	effect := &Effect{Replaces: []scan.Source{}, OtherScopes: []string{}}
	stood, stands := sbomsInPlay(c, f.Assessment), sbomsInPlay(c, after)
	for _, e := range f.Assessment.Evidence {
		if stood[e.ID] && !stands[e.ID] {
			effect.Replaces = append(effect.Replaces, sourceOf(e))
		}
	}
	for _, other := range after.SBOMScopes() {
		if other.Name != scope {
			effect.OtherScopes = append(effect.OtherScopes, other.Name)
		}
	}
	blocking := c.Policy.Blocking(f, c.Now)
	f.Assessment = after
	remaining := c.Policy.Blocking(f, c.Now)
	index := rules.ByPackage(remaining)
	going := slices.DeleteFunc(blocking, func(found rules.Finding) bool {
		_, remains := index.Find(found)
		return remains
	})
	slices.SortFunc(going, rules.Finding.Compare)
	effect.Going, effect.GoingTotal, effect.Remaining = tools.Window(going, store.Page{Limit: shown}), len(going), len(remaining)
	return effect
}

func sourceOf(e rules.Evidence) scan.Source {
	return scan.Source{File: e.File.Name, EvidenceID: e.ID, Scope: e.Scope, Review: e.Review}
}

// rejectionsAnsweredBy gives the last SBOM of each rejected scope that is no longer asked for because of this one.
// It gives none once a reviewer has accepted an SBOM of this one.
func rejectionsAnsweredBy(a *rules.Assessment, scope string) []scan.Source {
	answered := []scan.Source{}
	inScope := func(e rules.Evidence) bool { return e.Type == rules.SBOMType && e.Scope == scope }
	if slices.ContainsFunc(a.Evidence, func(e rules.Evidence) bool { return inScope(e) && e.Review == rules.ReviewAccepted }) {
		return answered
	}
	asked := a.SBOMScopes()
	for _, other := range a.WithReview(rules.ReviewRetired, inScope).SBOMScopes() {
		if !slices.ContainsFunc(asked, func(s rules.SBOMScope) bool { return s.Name == other.Name }) {
			last := other.Evidence[len(other.Evidence)-1]
			answered = append(answered, sourceOf(last))
		}
	}
	return answered
}

// sbomsInPlay holds the ids of the evidence that speaks for a scope, awaits review or has findings that count.
func sbomsInPlay(c *tools.Context, a *rules.Assessment) map[string]bool {
	ids := map[string]bool{}
	for _, s := range c.Policy.SBOMStandings(a, c.Now) {
		ids[s.Item.ID] = true
	}
	for _, e := range a.Unreviewed() {
		ids[e.ID] = true
	}
	for _, s := range a.Scans {
		ids[s.EvidenceID] = true
	}
	return ids
}

// ScopesLeftOut names the scopes that the last version had an SBOM for and f's has none for, once f's has any.
func ScopesLeftOut(c *tools.Context, f rules.Facts) ([]string, error) {
	if !f.Assessment.Status.Open() || len(f.Assessment.SBOMScopes()) == 0 {
		return nil, nil
	}
	last, err := c.LastVersionAssessed(f)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var names []string
	for _, scope := range last.Assessment.SBOMScopes() {
		isSent := slices.ContainsFunc(f.Assessment.Evidence, func(e rules.Evidence) bool { return e.Scope == scope.Name })
		if scope.Name != "" && !isSent {
			names = append(names, scope.Name)
		}
	}
	return names, nil
}
