package record

import (
	"time"

	"prodsec/rules"
)

// TestFindings is what scanners and testers had found, at the moment of a dossier.
type TestFindings struct {
	Open           int `json:"open"`
	Accepted       int `json:"accepted"`
	FalsePositives int `json:"false_positives"`
	Fixed          int `json:"fixed"`
	// Findings are those that were not fixed, worst first. Omitted counts any more of them.
	Findings     []TestFinding   `json:"findings"`
	Omitted      int             `json:"omitted,omitempty"`
	MassClosures []rules.TestRun `json:"mass_closures,omitempty"`
}

// A TestFinding has the state that was in effect.
type TestFinding struct {
	ID       string `json:"finding_id"`
	Location string `json:"location,omitempty"`
	// Due is the last day on which to fix it, as YYYY-MM-DD.
	Due string `json:"due,omitempty"`
	rules.RecordedFinding
}

// testFindings returns nil if the version had never had a finding, as in every sign-off of an earlier release.
func (s snapshot) testFindings(at time.Time) *TestFindings {
	record, tallies := s.facts.TestRecord, s.facts.Tests
	if record == nil {
		return nil
	}
	out := &TestFindings{
		Open:           tallies.Open(at),
		Accepted:       tallies.Count(at, rules.FindingAccepted),
		FalsePositives: tallies.Count(at, rules.FindingFalsePositive),
		Fixed:          tallies.Count(at, rules.FindingFixed),
		Findings:       []TestFinding{},
		Omitted:        record.Omitted,
		MassClosures:   record.MassClosures,
	}
	for _, recorded := range record.Findings {
		f := TestFinding{ID: recorded.ID(), Location: recorded.Location(), RecordedFinding: recorded}
		f.State = recorded.StateAt(at)
		if due := s.policy.Tests.Due(f.Severity, f.FoundAt); !due.IsZero() {
			f.Due = due.Format(time.DateOnly)
		}
		out.Findings = append(out.Findings, f)
	}
	return out
}
