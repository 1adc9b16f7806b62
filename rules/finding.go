package rules

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

// The evidence types whose files are read as they are submitted.
const (
	SBOMType = "sbom"
	VEXType  = "vex"
)

// A Package is one version of something that a product ships.
type Package struct {
	// Ecosystem is OSV's name for it, such as Maven or Debian:12.
	Ecosystem string `json:"ecosystem"`
	Name      string `json:"name"`
	Version   string `json:"version"`
}

// Label is the name and the version.
func (p Package) Label() string { return strings.TrimSpace(p.Name + " " + p.Version) }

// Severity is how bad a vulnerability is.
type Severity string

// The severities.
const (
	Unrated  Severity = "unrated"
	Low      Severity = "low"
	Medium   Severity = "medium"
	High     Severity = "high"
	Critical Severity = "critical"
)

var severities = []Severity{Unrated, Low, Medium, High, Critical}

// Rank is 0 for unrated, and rises to 4 for critical.
func (s Severity) Rank() int { return max(0, slices.Index(severities, s)) }

// SeverityOfRank is the reverse of [Severity.Rank].
func SeverityOfRank(rank int) Severity { return severities[rank] }

// A Finding is one known vulnerability in one package. It is restricted.
type Finding struct {
	Package
	// IDs are all its names, sorted.
	IDs []string `json:"ids"`
	// Upstream are the vulnerabilities behind a distribution's advisory.
	Upstream []string `json:"upstream,omitempty"`
	// Errata are a distribution's other advisories, which fix it together with other vulnerabilities.
	// They are not names for it.
	Errata   []string `json:"errata,omitempty"`
	Summary  string   `json:"summary,omitempty"`
	Severity Severity `json:"severity"`
	Score    float64  `json:"cvss,omitempty"`
	// Fixed is the first later version that is not affected, if one is known.
	Fixed     string `json:"fixed,omitempty"`
	Exploited bool   `json:"known_exploited,omitempty"`
	// EPSS is the chance of exploitation within 30 days, or nil if it is not known.
	EPSS *float64 `json:"epss,omitempty"`
	// Exemption, if set, is why it is shown but need not block.
	Exemption Exemption `json:"exemption,omitempty"`
	// Scopes are the parts of the product that have it, if any has a name. [Findings] sets them.
	Scopes []string `json:"scopes,omitempty"`
	// FoundAt is when it was first found in its SBOM.
	FoundAt time.Time `json:"found_at,omitzero"`
}

// An Exemption is a reason for which a finding does not block, whatever its severity.
type Exemption string

// The exemptions.
const (
	// Unimportant means that the publisher rates it unimportant, negligible or informational.
	Unimportant Exemption = "unimportant"
	// KernelHeaders is for packages that are built from the kernel's source but hold none of its running code.
	KernelHeaders Exemption = "kernel_headers"
	// NotShipped is for a component that its SBOM marks as excluded.
	NotShipped Exemption = "not_shipped"
)

// IsExempt reports whether no policy blocks on f. Known exploitation outweighs a publisher's opinion,
// but not the fact that the code is absent.
func (f Finding) IsExempt() bool {
	if f.Exemption == Unimportant {
		return !f.Exploited
	}
	return f.Exemption != ""
}

// ID is the name that most people would know it by.
func (f Finding) ID() string {
	for _, id := range f.names() {
		if strings.HasPrefix(id, "CVE-") {
			return id
		}
	}
	return cmp.Or(f.IDs...)
}

// CVEs lists the finding's CVE ids. For an erratum, they are the CVEs that it fixes.
func (f Finding) CVEs() []string {
	var cves []string
	for _, id := range slices.Concat(f.IDs, f.Upstream) {
		if strings.HasPrefix(id, "CVE-") && !slices.Contains(cves, id) {
			cves = append(cves, id)
		}
	}
	return cves
}

// names returns the finding's ids. An upstream id is included only if there is just one, which is then an alias.
func (f Finding) names() []string {
	if len(f.Upstream) == 1 {
		return slices.Concat(f.IDs, f.Upstream)
	}
	return f.IDs
}

// HasName reports whether id, in any letter case, names the whole of the finding.
func (f Finding) HasName(id string) bool {
	return slices.ContainsFunc(f.names(), func(own string) bool { return strings.EqualFold(own, id) })
}

// Concerns reports whether id, in any letter case, names the finding, one of its vulnerabilities or one of its errata.
func (f Finding) Concerns(id string) bool {
	same := func(own string) bool { return strings.EqualFold(own, id) }
	return slices.ContainsFunc(f.IDs, same) ||
		slices.ContainsFunc(f.Upstream, same) ||
		slices.ContainsFunc(f.Errata, same)
}

// Is reports whether two findings are the same vulnerability in the same package.
func (f Finding) Is(other Finding) bool {
	return f.Package == other.Package && ShareAnID(f.IDs, other.IDs)
}

// A FindingIndex holds findings by package, for fast look-up.
type FindingIndex map[Package][]Finding

// ByPackage indexes findings.
func ByPackage(findings []Finding) FindingIndex {
	index := FindingIndex{}
	for _, f := range findings {
		index[f.Package] = append(index[f.Package], f)
	}
	return index
}

// Find returns the finding that [Finding.Is] f.
func (index FindingIndex) Find(f Finding) (Finding, bool) {
	i := slices.IndexFunc(index[f.Package], f.Is)
	if i < 0 {
		return Finding{}, false
	}
	return index[f.Package][i], true
}

// ShareAnID reports whether two lists of aliases overlap.
func ShareAnID(a, b []string) bool {
	return slices.ContainsFunc(a, func(id string) bool { return slices.Contains(b, id) })
}

// Compare puts the more urgent finding first: by known exploitation, then EPSS, then severity.
func (f Finding) Compare(other Finding) int {
	urgency := cmp.Or(
		cmp.Compare(other.exploitedRank(), f.exploitedRank()),
		cmp.Compare(other.epssRank(), f.epssRank()),
		cmp.Compare(other.Severity.Rank(), f.Severity.Rank()),
		cmp.Compare(other.Score, f.Score),
	)
	if urgency != 0 {
		return urgency
	}
	return cmp.Or(
		strings.Compare(f.Name, other.Name),
		strings.Compare(f.Version, other.Version),
		slices.Compare(f.IDs, other.IDs),
	)
}

func (f *Finding) exploitedRank() int {
	if f.Exploited {
		return 1
	}
	return 0
}

// epssRank puts an unknown EPSS below every known one.
func (f *Finding) epssRank() float64 {
	if f.EPSS == nil {
		return -1
	}
	return *f.EPSS
}
