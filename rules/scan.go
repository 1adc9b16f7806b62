package rules

import (
	"fmt"
	"slices"
	"time"
)

// A FindingRule is what the policy says about known vulnerabilities. It is part of the policy's
// digest, so a new field is left out of its JSON while it is false.
type FindingRule struct {
	// Exploited, Unrated and From say which findings block a sign-off: those known to
	// be exploited, those with no severity, and those of this severity or worse.
	Exploited, Unrated bool
	From               Severity
	// RequireScan makes it a blocker if nothing in a required SBOM has been matched with advisories.
	RequireScan bool
	// UnratedWithFix blocks on the findings with no severity that an update would clear.
	UnratedWithFix bool `json:",omitempty"`
	// RequireCoverage adds to RequireScan that most of the SBOM was assessed, and that each of its
	// ecosystems has advisories. Only a policy frozen in [firstEdition] has the one without the other.
	RequireCoverage bool `json:",omitempty"`
}

// FindingsRule is the id by which a verdict cites the policy's findings key.
const FindingsRule = "RULE-FINDINGS"

var findingRules = []string{FindingsRule}

// Blocks reports whether f blocks a sign-off unless it is triaged.
func (r FindingRule) Blocks(f Finding) bool {
	switch {
	case f.IsExempt():
		return false
	case r.Exploited && f.Exploited:
		return true
	case f.Severity.Rank() == 0:
		return r.Unrated || r.UnratedWithFix && f.Fixed != ""
	default:
		return r.From != "" && f.Severity.Rank() >= r.From.Rank()
	}
}

// A Scan is the result of matching one SBOM with advisories.
type Scan struct {
	EvidenceID string `json:"evidence_id"`
	Scope      string `json:"scope,omitempty"`
	// Listed counts its components, and Assessed those that could be matched.
	Listed   int `json:"listed"`
	Assessed int `json:"assessed"`
	// Uncovered names the ecosystems in it that have no advisories at all.
	Uncovered []string `json:"uncovered,omitempty"`
	// Findings may leave out those that the policy in force does not block on,
	// and those that a later scan of its scope has.
	Findings []Finding `json:"findings,omitempty"`
}

// Findings returns each finding of the scans once, with the scopes that have it.
// A finding is exempt only if it is exempt in every scan.
func Findings(scans []Scan) []Finding {
	named := slices.ContainsFunc(scans, func(s Scan) bool { return s.Scope != "" })
	if len(scans) == 1 && !named {
		return scans[0].Findings
	}

	var all []Finding
	positions := map[Package][]int{} // in all
	for _, scan := range scans {
		for _, f := range scan.Findings {
			if named {
				f.Scopes = []string{scan.Scope}
			}
			n := slices.IndexFunc(positions[f.Package], func(i int) bool { return all[i].Is(f) })
			if n < 0 {
				positions[f.Package] = append(positions[f.Package], len(all))
				all = append(all, f)
				continue
			}

			known := &all[positions[f.Package][n]]
			switch {
			case known.IsExempt() && !f.IsExempt():
				*known = f
			case named && known.IsExempt() == f.IsExempt() && !slices.Contains(known.Scopes, scan.Scope):
				known.Scopes = append(known.Scopes, scan.Scope)
			}
		}
	}
	return all
}

// Blocking returns the findings that block the sign-off of f's assessment at now.
func (p *Policy) Blocking(f Facts, now time.Time) []Finding {
	if f.Assessment == nil || f.Assessment.Status == StatusCancelled {
		return nil
	}
	var blocking []Finding
	for _, found := range Findings(p.Findings.Narrow(f.Assessment.Scans)) {
		if !f.Triages.On(found).Clears(now) {
			blocking = append(blocking, found)
		}
	}
	return blocking
}

// Narrow returns the scans with only the findings that r blocks on. Scans may rate a finding differently, and
// [Findings] keeps the first rating, so without this a verdict would depend on how many findings were loaded.
func (r FindingRule) Narrow(scans []Scan) []Scan {
	narrowed := slices.Clone(scans)
	for i, scan := range scans {
		narrowed[i].Findings = nil
		for _, found := range scan.Findings {
			if r.Blocks(found) {
				narrowed[i].Findings = append(narrowed[i].Findings, found)
			}
		}
	}
	return narrowed
}

// checkFindings gives only a count, since findings are restricted and blockers are not.
func (e *evaluation) checkFindings(f Facts) {
	blocking := e.policy.Blocking(f, e.now)
	if len(blocking) == 0 {
		return
	}

	b := Blocker{
		Kind:      BlockFindings,
		About:     "findings",
		Text:      "1 blocking vulnerability",
		WaitingOn: Team,
		Since:     e.now,
		Rules:     findingRules,
	}
	if len(blocking) > 1 {
		b.Text = fmt.Sprint(len(blocking), " blocking vulnerabilities")
	}
	for _, found := range blocking {
		since := latest(found.FoundAt, e.assessment.OpenedAt)
		if t := f.Triages.On(found); t != nil {
			since = latest(since, t.Decided.At, t.Until)
		}
		if since.Before(b.Since) {
			b.Since = since
		}
	}
	e.verdict.Blockers = append(e.verdict.Blockers, b)
}

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
