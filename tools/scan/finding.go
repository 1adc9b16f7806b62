package scan

import (
	"cmp"

	"prodsec/rules"
	"prodsec/tools"
)

// A Finding is a vulnerability in a component, with what the policy and the reviewers say of it.
type Finding struct {
	rules.Finding
	Blocking bool `json:"blocking"`
	// Triage is the latest decision. Cleared is set if that decision settles the finding.
	Triage  *rules.Triage `json:"triage,omitempty"`
	Cleared bool          `json:"cleared,omitempty"`
	// Proposed is what a VEX file that awaits review would decide.
	Proposed *rules.Triage `json:"proposed,omitempty"`
	// OnlyInEarlier is set if the finding is not in the newest SBOM of any scope.
	OnlyInEarlier bool `json:"only_in_earlier,omitempty"`
}

// NewFinding applies the policy and a product's decisions to f.
func NewFinding(c *tools.Context, f rules.Finding, triages rules.Triages) Finding {
	triage := triages.On(f)
	cleared := triage.Clears(c.Now)
	return Finding{Finding: f, Blocking: c.Policy.Findings.Blocks(f) && !cleared, Triage: triage, Cleared: cleared}
}

// MergeFindings lists each finding of the scans once. newest are those scans that are the newest of their scopes.
func MergeFindings(c *tools.Context, scans, newest []rules.Scan, triages rules.Triages) []Finding {
	current := rules.ByPackage(rules.Findings(newest))
	blocking := rules.ByPackage(rules.Findings(c.Policy.Findings.Narrow(scans)))
	return tools.Convert(rules.Findings(scans), func(found rules.Finding) Finding {
		if worse, blocks := blocking.Find(found); blocks && !c.Policy.Findings.Blocks(found) {
			found = worse // while a sync is matching, scans may rate it differently
		}
		f := NewFinding(c, found, triages)
		_, inNewest := current.Find(found)
		f.OnlyInEarlier = !inNewest
		return f
	})
}

// openFirst puts open findings before cleared ones, and orders each kind by urgency.
func openFirst(a, b Finding) int {
	return cmp.Or(trueFirst(!a.Cleared, !b.Cleared), a.Compare(b.Finding))
}

func blockingFirst(a, b Finding) int { return trueFirst(a.Blocking, b.Blocking) }

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
