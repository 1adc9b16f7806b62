package scan

import (
	"slices"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/tools"
)

// An Upgrade is the version of one package that clears most of its open findings.
// Its lists hold ids, most urgent first.
type Upgrade struct {
	rules.Package
	To     string   `json:"to"`
	Clears []string `json:"clears"`
	// Blocking counts those of Clears that block sign-off.
	Blocking int `json:"blocking"`
	// Leaves are the open findings that To has too, and Brings are the vulnerabilities that only To has.
	Leaves []string `json:"leaves,omitempty"`
	Brings []string `json:"brings,omitempty"`
}

// Unfixed is the open findings of one package for which no fix is known.
type Unfixed struct {
	rules.Package
	IDs []string `json:"ids"`
	// Blocking counts those that block sign-off.
	Blocking int `json:"blocking"`
}

// A Plan groups open findings by what a team can do about them. Packages with a blocking finding come first.
type Plan struct {
	Upgrades []Upgrade
	NoFix    []Unfixed
}

// PlanUpgrades groups some findings of r, which must be in the report's order.
// It skips those that triage has settled, and those that the newest SBOMs no longer have.
func PlanUpgrades(c *tools.Context, r Report, findings []Finding) (Plan, error) {
	m, err := NewMatcher(c.Tx)
	if err != nil {
		return Plan{}, err
	}

	var plan Plan
	for _, open := range openByPackage(findings) {
		upgrade, err := m.bestUpgrade(r.Scopes, open)
		if err != nil {
			return Plan{}, err
		}
		plan.add(open, upgrade)
	}

	slices.SortStableFunc(plan.Upgrades, func(a, b Upgrade) int { return trueFirst(a.Blocking > 0, b.Blocking > 0) })
	slices.SortStableFunc(plan.NoFix, func(a, b Unfixed) int { return trueFirst(a.Blocking > 0, b.Blocking > 0) })
	return plan, nil
}

// openByPackage keeps the order of each package's first finding.
func openByPackage(findings []Finding) [][]Finding {
	var groups [][]Finding
	positions := map[rules.Package]int{}
	for _, f := range findings {
		if f.Cleared || f.OnlyInEarlier {
			continue
		}
		if _, seen := positions[f.Package]; !seen {
			positions[f.Package] = len(groups)
			groups = append(groups, nil)
		}
		i := positions[f.Package]
		groups[i] = append(groups[i], f)
	}
	return groups
}

// bestUpgrade is for the open findings of one package.
func (m Matcher) bestUpgrade(scopes []ScopeReport, open []Finding) (sbom.Upgrade, error) {
	p := open[0].Package
	findings := tools.Convert(open, func(f Finding) rules.Finding { return f.Finding })

	var entries []sbom.Component
	for _, scope := range scopes {
		inScope, err := m.tx.EntriesOf(scope.EvidenceID, p)
		if err != nil {
			return sbom.Upgrade{}, err
		}
		entries = append(entries, inScope...)
	}
	// Without advisories, every version would seem to be clean.
	if len(entries) == 0 || !m.Feeds.covers(p.Ecosystem) {
		return sbom.Upgrade{Leaves: findings}, nil
	}

	advisories := newIndex(m.tx, m.Feeds.find(sbom.Feed(p.Ecosystem)))
	return sbom.BestUpgrade(slices.Compact(entries), findings, advisories)
}

func (p *Plan) add(open []Finding, best sbom.Upgrade) {
	if best.To != "" {
		p.Upgrades = append(p.Upgrades, Upgrade{
			Package:  open[0].Package,
			To:       best.To,
			Clears:   idsOf(best.Clears),
			Blocking: countBlocking(open, best.Clears),
			Leaves:   idsOf(best.Leaves),
			Brings:   idsOf(best.Brings),
		})
	}

	hasOtherFix := func(f rules.Finding) bool { return best.To != "" && f.Fixed != "" }
	unfixed := slices.DeleteFunc(slices.Clone(best.Leaves), hasOtherFix)
	if len(unfixed) > 0 {
		group := Unfixed{Package: open[0].Package, IDs: idsOf(unfixed), Blocking: countBlocking(open, unfixed)}
		p.NoFix = append(p.NoFix, group)
	}
}

func idsOf(findings []rules.Finding) []string { return tools.Convert(findings, rules.Finding.ID) }

// countBlocking counts those of some that block, as all says.
func countBlocking(all []Finding, some []rules.Finding) int {
	isAmong := map[string]bool{}
	for _, f := range some {
		isAmong[f.ID()] = true
	}
	n := 0
	for _, f := range all {
		if f.Blocking && isAmong[f.ID()] {
			n++
		}
	}
	return n
}
