package sbom

import (
	"cmp"
	"slices"

	"prodsec/rules"
)

// maxUpgradesTried limits the work for a package such as a kernel, whose findings name hundreds of fixes.
const maxUpgradesTried = 12

// An Upgrade is a later version of a package, with what the advisories say of that version.
type Upgrade struct {
	// To is empty if no version is known to clear any finding.
	To string
	// Clears and Leaves divide the findings that were asked about.
	Clears, Leaves []rules.Finding
	// Brings are the vulnerabilities that To has and the present version has not.
	Brings []rules.Finding
}

// BestUpgrade returns the version that clears most of the findings and, among those, brings the fewest new ones.
// entries are the one or more ways in which SBOMs list the findings' package.
//
// It tries the versions that the advisories name as fixes, and matches each as it would match an SBOM that had it.
// So a flaw that comes back in a later branch is not said to be cleared.
func BestUpgrade(entries []Component, findings []rules.Finding, index Index) (Upgrade, error) {
	best := Upgrade{Leaves: findings}
	own, ok := newPackageVersion(entries[0].Ecosystem, entries[0].Ordinal)
	if !ok {
		return best, nil
	}
	present, err := matchAll(entries, index)
	if err != nil {
		return Upgrade{}, err
	}

	tried := map[string]bool{}
	fixes := fixesOf(findings)
	for len(fixes) > 0 && len(tried) < maxUpgradesTried {
		to := slices.MaxFunc(fixes, own.compareOthers)
		tried[to] = true

		// A version that cannot be parsed matches nothing, and so would seem to clear everything.
		if isUsable(own.ecosystem, plainVersion(to)) {
			after, err := matchAll(atVersion(entries, to), index)
			if err != nil {
				return Upgrade{}, err
			}
			upgrade := newUpgrade(to, findings, present, after)
			if upgrade.isBetterThan(best, own) {
				best = upgrade
			}
			fixes = slices.Concat(fixes, fixesOf(upgrade.Brings), fixesOf(sharedWith(after, findings)))
		}

		if len(fixesOf(best.Leaves)) == 0 && len(best.Brings) == 0 {
			break
		}
		fixes = slices.DeleteFunc(fixes, func(version string) bool { return tried[version] })
	}
	return best, nil
}

func newUpgrade(to string, findings, present, after []rules.Finding) Upgrade {
	return Upgrade{
		To:     to,
		Clears: absentFrom(findings, after),
		Leaves: sharedWith(findings, after),
		Brings: absentFrom(after, present),
	}
}

// isBetterThan prefers the smaller step if all else is equal.
func (u Upgrade) isBetterThan(other Upgrade, v packageVersion) bool {
	if len(u.Clears) == 0 {
		return false
	}
	order := cmp.Or(
		len(u.Clears)-len(other.Clears),
		len(other.Brings)-len(u.Brings),
		v.compareOthers(other.To, u.To),
	)
	return order > 0
}

func atVersion(entries []Component, version string) []Component {
	upgraded := slices.Clone(entries)
	for i := range upgraded {
		upgraded[i].Version = version
		upgraded[i].Ordinal = plainVersion(version)
		upgraded[i].SourceVersion = "" // a distribution's fix is a version of the source package
	}
	return upgraded
}

func matchAll(entries []Component, index Index) ([]rules.Finding, error) {
	var all []rules.Finding
	for _, c := range entries {
		match, err := c.Match(index)
		if err != nil {
			return nil, err
		}
		all = append(all, absentFrom(match.Findings, all)...)
	}
	return all, nil
}

func fixesOf(findings []rules.Finding) []string {
	var fixes []string
	for _, f := range findings {
		if f.Fixed != "" {
			fixes = append(fixes, f.Fixed)
		}
	}
	return fixes
}

// absentFrom returns the findings whose vulnerabilities none of the others has.
func absentFrom(findings, others []rules.Finding) []rules.Finding {
	return slices.DeleteFunc(slices.Clone(findings), overlaps(others))
}

// sharedWith returns the findings that [absentFrom] leaves out.
func sharedWith(findings, others []rules.Finding) []rules.Finding {
	isShared := overlaps(others)
	return slices.DeleteFunc(slices.Clone(findings), func(f rules.Finding) bool { return !isShared(f) })
}

// overlaps returns a test for whether a finding has a vulnerability that one of the others has.
func overlaps(others []rules.Finding) func(rules.Finding) bool {
	known := map[string]bool{}
	for _, f := range others {
		for _, id := range slices.Concat(f.IDs, f.Upstream) {
			known[id] = true
		}
	}
	return func(f rules.Finding) bool {
		return slices.ContainsFunc(slices.Concat(f.IDs, f.Upstream), func(id string) bool { return known[id] })
	}
}
