package scan

import (
	"cmp"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

// A Report is what is known to be wrong with what a product, or one file, ships. It is restricted.
type Report struct {
	// Scanned is false if there is no SBOM, or none of its components could be assessed. Then nothing is known.
	Scanned bool `json:"scanned"`
	// SBOM is the newest of all.
	SBOM *Source `json:"sbom"`
	// Scopes has the newest SBOM of each scope of a product.
	Scopes []Part `json:"scopes,omitempty"`
	// Shortfall, if set, is why one of those is too thin for the policy.
	Shortfall string `json:"shortfall,omitempty"`
	// Earlier are the evidence ids of the SBOMs whose findings stand until a newer one of their scope is accepted.
	Earlier []string `json:"earlier_sboms,omitempty"`
	// Stale means that advisories have been loaded that it has yet to be matched with.
	Stale  bool   `json:"stale,omitempty"`
	Counts Counts `json:"counts"`
	// Components counts those of each scope's newest SBOM, and Gaps those among them that were not assessed.
	Components int   `json:"components"`
	Gaps       []Gap `json:"gaps"`
	Advisories Feeds `json:"advisories"`
	// FeedFaults says which of its feeds cannot be synced, and why.
	FeedFaults []store.FeedFault `json:"feed_faults,omitempty"`
	// Findings has the open ones first, and each kind by urgency.
	Findings []Finding `json:"findings"`
	AsOf     time.Time `json:"as_of"`
}

// Unassessed counts the components that were not assessed.
func (r Report) Unassessed() int {
	n := 0
	for _, g := range r.Gaps {
		n += g.Count
	}
	return n
}

// A Part is the newest SBOM of one scope, with how much of it was assessed.
type Part struct {
	Source
	Components int    `json:"components"`
	Assessed   int    `json:"assessed"`
	Shortfall  string `json:"shortfall,omitempty"`
}

// A Source says which SBOM a result is from.
type Source struct {
	File       string       `json:"file,omitempty"`
	Format     string       `json:"format,omitempty"`
	EvidenceID string       `json:"evidence_id,omitempty"`
	Scope      string       `json:"scope,omitempty"`
	Review     rules.Review `json:"review,omitempty"`
	// Version is the product's that it was submitted for.
	Version string `json:"version,omitempty"`
}

// Counts sums findings up. Only Cleared includes those that triage has settled.
type Counts struct {
	Open       int                    `json:"open"`
	Blocking   int                    `json:"blocking"`
	Exploited  int                    `json:"known_exploited"`
	BySeverity map[rules.Severity]int `json:"by_severity"`
	Cleared    int                    `json:"cleared"`
}

// A Gap counts the components that were not assessed for one reason.
type Gap struct {
	Reason    sbom.Gap `json:"reason"`
	Ecosystem string   `json:"ecosystem,omitempty"`
	Count     int      `json:"count"`
	Examples  []string `json:"examples"`
}

// A Finding is a finding with how it stands.
type Finding struct {
	rules.Finding
	Blocking bool `json:"blocking"`
	// Triage is the latest decision, and Cleared says that it settles the finding.
	Triage  *rules.Triage `json:"triage,omitempty"`
	Cleared bool          `json:"cleared,omitempty"`
	// Proposed is what a VEX file that awaits review would decide.
	Proposed *rules.Triage `json:"proposed,omitempty"`
	// OnlyInEarlier marks one that no scope's newest SBOM has.
	OnlyInEarlier bool `json:"only_in_earlier,omitempty"`
}

// Standing says how f stands under the policy and a product's decisions.
func Standing(c *tools.Context, f rules.Finding, triages rules.Triages) Finding {
	t := triages.On(f)
	return Finding{Finding: f, Triage: t, Cleared: t.Clears(c.Now), Blocking: c.Policy.Findings.Blocks(f) && !t.Clears(c.Now)}
}

// NewReport sums up findings in one list of components.
func NewReport(c *tools.Context, source Source, components []sbom.Component, used Feeds, findings []Finding) Report {
	left := used.NotAssessed(components)
	scan := rules.Scan{Listed: len(components), Assessed: len(components) - len(left), Uncovered: used.Uncovered(components)}
	shortfall, _ := c.Policy.Findings.Shortfall(&scan)
	r := Report{
		Scanned: scan.Assessed > 0, SBOM: &source, Shortfall: shortfall.Problem,
		Components: scan.Listed, Gaps: gapsIn(left), Advisories: used.Brief(), AsOf: c.Now,
	}
	r.setFindings(findings)
	return r
}

func (r *Report) setFindings(findings []Finding) {
	r.Findings = tools.OrEmpty(findings)
	slices.SortFunc(r.Findings, func(a, b Finding) int { return cmp.Or(one[a.Cleared]-one[b.Cleared], a.Compare(b.Finding)) })
	r.Counts = Counts{BySeverity: map[rules.Severity]int{}}
	for _, f := range findings {
		if f.Cleared {
			r.Counts.Cleared++
			continue
		}
		r.Counts.Open++
		r.Counts.BySeverity[f.Severity]++
		r.Counts.Blocking += one[f.Blocking]
		r.Counts.Exploited += one[f.Exploited]
	}
}

func gapsIn(left []sbom.Component) []Gap {
	const examples = 3
	gaps := []Gap{}
	for _, c := range left {
		g := Gap{Reason: c.Gap}
		if c.Gap == sbom.NoAdvisories {
			g.Ecosystem = c.Ecosystem
		}
		i := slices.IndexFunc(gaps, func(other Gap) bool { return other.Reason == g.Reason && other.Ecosystem == g.Ecosystem })
		if i < 0 {
			i, gaps = len(gaps), append(gaps, g)
		}
		if gaps[i].Count++; len(gaps[i].Examples) < examples {
			gaps[i].Examples = append(gaps[i].Examples, c.Label())
		}
	}
	slices.SortStableFunc(gaps, func(a, b Gap) int { return b.Count - a.Count })
	return gaps
}

// Brief keeps the first few open findings, blocking ones first.
func (r Report) Brief() Report {
	const shown = 5
	open := slices.Clone(r.Findings[:r.Counts.Open])
	slices.SortStableFunc(open, blockingFirst)
	r.Findings = tools.Window(open, store.Page{Limit: shown})
	return r
}

var one = map[bool]int{true: 1}

func blockingFirst(a, b Finding) int { return one[b.Blocking] - one[a.Blocking] }
