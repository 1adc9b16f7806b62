package review

import (
	"errors"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// An SBOM is what a reviewer should know about one SBOM.
type SBOM struct {
	// Components and Assessed are zero for a link.
	Components int `json:"components"`
	Assessed   int `json:"assessed"`
	// Shortfall, if set, says why the SBOM is not enough for the policy.
	Shortfall string `json:"shortfall,omitempty"`
	// Accepting is set while it awaits review. After that, Retiring is set if the product has other scopes.
	Accepting *Effect `json:"accepting,omitempty"`
	Retiring  *Effect `json:"retiring,omitempty"`
}

// An Effect is what a decision on an SBOM would change. It is restricted.
type Effect struct {
	// Replaces are the SBOMs that would no longer count.
	Replaces []scan.Source `json:"replaces"`
	// OtherScopes names the scopes that would still count.
	OtherScopes []string `json:"other_scopes"`
	// Going are the first of the GoingTotal blocking findings that would be removed. Remaining counts the others.
	Going      []rules.Finding `json:"going"`
	GoingTotal int             `json:"going_total"`
	Remaining  int             `json:"remaining"`
}

// SBOMOf describes an SBOM, and restricts the call's result. It returns nil for other evidence.
func SBOMOf(c *tools.Context, f rules.Facts, item rules.Evidence) *SBOM {
	if item.Type != rules.SBOMType {
		return nil
	}
	c.Restrict()
	a := f.Assessment
	sbom := &SBOM{}
	scanned := a.ScanOf(item.ID)
	if scanned != nil {
		sbom.Components = scanned.Listed
		sbom.Assessed = scanned.Assessed
	}
	if item.Review != rules.ReviewRejected {
		shortfall, _ := c.Policy.Findings.Shortfall(scanned)
		sbom.Shortfall = shortfall.Problem
	}

	switch {
	case item.Review == rules.ReviewPending:
		after := a.WithReview(rules.ReviewAccepted, func(e rules.Evidence) bool { return e.ID == item.ID })
		sbom.Accepting = effectOf(c, f, after, item.Scope)
		sbom.Accepting.Replaces = append(rejectionsAnsweredBy(a, item.Scope), sbom.Accepting.Replaces...)
	case len(a.SBOMScopes()) > 1:
		after := a.WithReview(rules.ReviewRetired, func(e rules.Evidence) bool { return e.Scope == item.Scope })
		sbom.Retiring = effectOf(c, f, after, item.Scope)
	}
	return sbom
}

// effectOf compares f's assessment with the same assessment after a decision on one scope.
func effectOf(c *tools.Context, f rules.Facts, after *rules.Assessment, scope string) *Effect {
	effect := &Effect{Replaces: []scan.Source{}, OtherScopes: []string{}}
	activeBefore := activeSBOMs(c, f.Assessment)
	activeAfter := activeSBOMs(c, after)
	for _, e := range f.Assessment.Evidence {
		if activeBefore[e.ID] && !activeAfter[e.ID] {
			effect.Replaces = append(effect.Replaces, sourceOf(e))
		}
	}
	for _, other := range after.SBOMScopes() {
		if other.Name != scope {
			effect.OtherScopes = append(effect.OtherScopes, other.Name)
		}
	}

	blockingBefore := c.Policy.Blocking(f, c.Now)
	f.Assessment = after
	blockingAfter := c.Policy.Blocking(f, c.Now)
	remaining := rules.ByPackage(blockingAfter)
	removed := slices.DeleteFunc(blockingBefore, func(finding rules.Finding) bool {
		_, remains := remaining.Find(finding)
		return remains
	})
	slices.SortFunc(removed, rules.Finding.Compare)

	effect.Going = tools.PageOf(removed, store.Page{Limit: findingsInPreview})
	effect.GoingTotal = len(removed)
	effect.Remaining = len(blockingAfter)
	return effect
}

// activeSBOMs returns the ids of the evidence that is a scope's current SBOM, awaits review,
// or has findings that count.
func activeSBOMs(c *tools.Context, a *rules.Assessment) map[string]bool {
	ids := map[string]bool{}
	for _, scope := range c.Policy.SBOMScopeStates(a, c.Now) {
		ids[scope.Item.ID] = true
	}
	for _, e := range a.Unreviewed() {
		ids[e.ID] = true
	}
	for _, s := range a.Scans {
		ids[s.EvidenceID] = true
	}
	return ids
}

// rejectionsAnsweredBy finds the rejected scopes that are no longer required because the given scope was submitted,
// and returns the last SBOM of each. It returns none once a reviewer has accepted an SBOM of the given scope.
func rejectionsAnsweredBy(a *rules.Assessment, scope string) []scan.Source {
	answered := []scan.Source{}
	isInScope := func(e rules.Evidence) bool { return e.Type == rules.SBOMType && e.Scope == scope }
	isAccepted := func(e rules.Evidence) bool { return isInScope(e) && e.Review == rules.ReviewAccepted }
	if slices.ContainsFunc(a.Evidence, isAccepted) {
		return answered
	}

	required := a.SBOMScopes()
	requiredWithoutIt := a.WithReview(rules.ReviewRetired, isInScope).SBOMScopes()
	for _, other := range requiredWithoutIt {
		if !slices.ContainsFunc(required, func(s rules.SBOMScope) bool { return s.Name == other.Name }) {
			last := other.Evidence[len(other.Evidence)-1]
			answered = append(answered, sourceOf(last))
		}
	}
	return answered
}

func sourceOf(e rules.Evidence) scan.Source {
	return scan.Source{File: e.File.Name, EvidenceID: e.ID, Scope: e.Scope, Review: e.Review}
}

// ScopesLeftOut names the scopes that had an SBOM in the last version, and have none in f's.
// It returns none until f's version has its first SBOM.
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
		isInScope := func(e rules.Evidence) bool { return e.Scope == scope.Name }
		if scope.Name != "" && !slices.ContainsFunc(f.Assessment.Evidence, isInScope) {
			names = append(names, scope.Name)
		}
	}
	return names, nil
}
