package sbom

import (
	"cmp"

	"prodsec/rules"
)

// An Index finds advisories in the feed of one component.
type Index interface {
	// ByKey returns the advisories of the package with this [PackageKey].
	ByKey(key string) ([]Advisory, error)
	// ByArtifact returns the advisories of the Maven packages with this [Advisory.Artifact], in every group.
	ByArtifact(artifact string) ([]Advisory, error)
}

// A Match is what the advisories say of one component.
type Match struct {
	// Findings has one finding for each vulnerability, or for each erratum that is not split by vulnerability.
	Findings []rules.Finding
	// Doubt, if set, says why an advisory for the component might not have been found.
	Doubt Gap
}

// Match finds the vulnerabilities of a component that has no Gap.
func (c Component) Match(index Index) (Match, error) {
	m, err := c.matchInEcosystem(index)
	if err != nil {
		return Match{}, err
	}
	for i := range m.Findings {
		m.Findings[i].Exemption = cmp.Or(c.Exemption, m.Findings[i].Exemption)
	}
	return m, nil
}

func (c Component) matchInEcosystem(index Index) (Match, error) {
	switch {
	case IsDistro(c.Ecosystem):
		return c.matchInDistro(index)
	case c.Ecosystem == maven:
		return c.matchInMaven(index)
	default:
		return c.matchByName(index)
	}
}

func (c Component) matchByName(index Index) (Match, error) {
	advisories, err := index.ByKey(PackageKey(c.Ecosystem, c.Name))
	if err != nil {
		return Match{}, err
	}
	return Match{Findings: c.findingsIn(advisories)}, nil
}

// findingsIn matches a language's package. Advisories that share an id are merged into one finding.
func (c Component) findingsIn(advisories []Advisory) []rules.Finding {
	if len(advisories) == 0 {
		return nil
	}
	v, ok := newPackageVersion(c.Ecosystem, c.Ordinal)
	if !ok {
		return nil
	}

	var findings []rules.Finding
	for _, a := range advisories {
		affected, fixed := v.affectedBy(a)
		if !affected {
			continue
		}

		merged := c.finding(a, fixed)
		others := findings[:0]
		for _, earlier := range findings {
			if rules.ShareAnID(earlier.IDs, a.IDs) {
				merged = mergeFindings(earlier, merged, v)
			} else {
				others = append(others, earlier)
			}
		}
		findings = others
		findings = append(findings, merged)
	}
	return findings
}

func (c Component) finding(a Advisory, fixed string) rules.Finding {
	f := rules.Finding{
		Package:  c.Package,
		IDs:      Union(a.IDs),
		Upstream: a.Upstream,
		Summary:  a.Summary,
		Severity: a.Severity,
		Score:    a.Score,
		Fixed:    fixed,
	}
	if a.Unimportant {
		f.Exemption = rules.Unimportant
	}
	return f
}

// mergeFindings keeps the worse rating and the later fix. A rating in one record overrides "informational" in another.
func mergeFindings(a, b rules.Finding, v packageVersion) rules.Finding {
	bIsWorse := cmp.Or(b.Severity.Rank()-a.Severity.Rank(), cmp.Compare(b.Score, a.Score)) > 0
	if bIsWorse {
		a, b = b, a
	}
	if a.Severity.Rank() == 0 {
		a.Exemption = cmp.Or(a.Exemption, b.Exemption)
	}

	a.IDs = Union(a.IDs, b.IDs)
	a.Upstream = Union(a.Upstream, b.Upstream)
	a.Summary = cmp.Or(a.Summary, b.Summary)
	a.Fixed = v.later(a.Fixed, b.Fixed)
	return a
}
