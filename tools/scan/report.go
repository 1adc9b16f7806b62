package scan

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

// A Report lists the known vulnerabilities of a product, or of one file. Only owners and reviewers may see a product's.
type Report struct {
	// Scanned is false if there is no SBOM, or none of its components could be assessed. Then nothing is known.
	Scanned bool `json:"scanned"`
	// SBOM is the newest of all.
	SBOM *Source `json:"sbom"`
	// Scopes has the newest SBOM of each scope of a product.
	Scopes []ScopeReport `json:"scopes,omitempty"`
	// Shortfall, if set, says why too little of one of those was assessed for the policy.
	Shortfall string `json:"shortfall,omitempty"`
	// Earlier are the evidence ids of the SBOMs whose findings count until a newer one of their scope is accepted.
	Earlier []string `json:"earlier_sboms,omitempty"`
	// Stale is set if an SBOM has not been matched with the latest advisories yet.
	Stale  bool   `json:"stale,omitempty"`
	Counts Counts `json:"counts"`
	// Components counts those of each scope's newest SBOM. Gaps has those among them that were not assessed.
	Components int   `json:"components"`
	Gaps       []Gap `json:"gaps"`
	Advisories Feeds `json:"advisories"`
	// FeedFaults says which of its feeds cannot be synced, and why.
	FeedFaults []store.FeedFault `json:"feed_faults,omitempty"`
	// Findings has the open ones first, and each kind by urgency.
	Findings []Finding `json:"findings"`
	AsOf     time.Time `json:"as_of"`
}

// A Source says which SBOM a result is from.
type Source struct {
	File       string       `json:"file,omitempty"`
	Format     string       `json:"format,omitempty"`
	EvidenceID string       `json:"evidence_id,omitempty"`
	Scope      string       `json:"scope,omitempty"`
	Review     rules.Review `json:"review,omitempty"`
	// Version is the version of the product that it was submitted for.
	Version string `json:"version,omitempty"`
}

// A ScopeReport is the newest SBOM of one scope, with how much of it was assessed.
type ScopeReport struct {
	Source
	Components int    `json:"components"`
	Assessed   int    `json:"assessed"`
	Shortfall  string `json:"shortfall,omitempty"`
}

// Counts sums up findings. Only Cleared includes those that triage has settled.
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

// NewReport reports on an SBOM that belongs to no product, so no triage applies to it.
func NewReport(c *tools.Context, source Source, result Result) (Report, error) {
	unassessed := result.NotAssessed()
	coverage := rules.Scan{
		Listed:    len(result.Components),
		Assessed:  len(result.Components) - len(unassessed),
		Uncovered: result.Uncovered(),
	}
	shortfall, _ := c.Policy.Findings.Shortfall(&coverage)
	findings := tools.Convert(result.Findings, func(f rules.Finding) Finding { return NewFinding(c, f, nil) })

	r := reportOf(findings, c.Now)
	r.Scanned = coverage.Assessed > 0
	r.SBOM = &source
	r.Shortfall = shortfall.Problem
	r.Components = coverage.Listed
	r.Gaps = groupGaps(unassessed)
	r.Advisories = result.Feeds.Brief()
	if err := r.addFeedHealth(c.Tx); err != nil {
		return Report{}, err
	}
	return r, nil
}

// reportOf starts a report with its findings, which it sorts in place.
func reportOf(findings []Finding, now time.Time) Report {
	slices.SortFunc(findings, openFirst)
	return Report{
		Counts:     count(findings),
		Gaps:       []Gap{},
		Advisories: Feeds{},
		Findings:   tools.OrEmpty(findings),
		AsOf:       now,
	}
}

// Unassessed counts the components that were not assessed.
func (r Report) Unassessed() int {
	n := 0
	for _, g := range r.Gaps {
		n += g.Count
	}
	return n
}

// Brief keeps the first few open findings, blocking ones first.
func (r Report) Brief() Report {
	const shown = 5
	open := slices.Clone(r.Findings[:r.Counts.Open])
	slices.SortStableFunc(open, blockingFirst)
	r.Findings = tools.PageOf(open, store.Page{Limit: shown})
	return r
}

func count(findings []Finding) Counts {
	counts := Counts{BySeverity: map[rules.Severity]int{}}
	for _, f := range findings {
		if f.Cleared {
			counts.Cleared++
			continue
		}
		counts.Open++
		counts.BySeverity[f.Severity]++
		if f.Blocking {
			counts.Blocking++
		}
		if f.Exploited {
			counts.Exploited++
		}
	}
	return counts
}

// groupGaps groups the components by the reason why they were not assessed. The largest group is first.
func groupGaps(unassessed []sbom.Component) []Gap {
	const maxExamples = 3
	gaps := []Gap{}
	for _, c := range unassessed {
		ecosystem := ""
		if c.Gap == sbom.NoAdvisories {
			ecosystem = c.Ecosystem
		}
		i := slices.IndexFunc(gaps, func(g Gap) bool { return g.Reason == c.Gap && g.Ecosystem == ecosystem })
		if i < 0 {
			i = len(gaps)
			gaps = append(gaps, Gap{Reason: c.Gap, Ecosystem: ecosystem})
		}

		gap := &gaps[i]
		gap.Count++
		if len(gap.Examples) < maxExamples {
			gap.Examples = append(gap.Examples, c.Label())
		}
	}
	slices.SortStableFunc(gaps, func(a, b Gap) int { return b.Count - a.Count })
	return gaps
}
