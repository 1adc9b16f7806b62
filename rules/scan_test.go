package rules_test

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"prodsec/rules"
)

// Two SBOMs rate a finding differently while only one has been matched since a sync.
func TestFindingsThatDoNotBlockNeverChangeAVerdict(t *testing.T) {
	policy := parse(t, "base_evidence: [sbom]")
	rated := func(severity rules.Severity) []rules.Finding {
		logger := rules.Package{Name: "logger"}
		return []rules.Finding{{Package: logger, IDs: []string{"CVE-2027-0001"}, Severity: severity}}
	}
	verdict := func(inWeb []rules.Finding) rules.Verdict {
		scans := []rules.Scan{{Scope: "web", Findings: inWeb}, {Scope: "api", Findings: rated(rules.Critical)}}
		return policy.Evaluate(rules.Facts{Assessment: &rules.Assessment{Scans: scans}}, now)
	}
	if diff := cmp.Diff(verdict(nil).Blockers, verdict(rated(rules.Low)).Blockers); diff != "" {
		t.Errorf("the blockers (-without the low rating +with it):\n%s", diff)
	}
}
