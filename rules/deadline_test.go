package rules_test

import (
	"reflect"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"prodsec/rules"
	"prodsec/rules/rulestest"
)

// datedFacts has one of each thing that time can change, each with a date of its own, before or after now.
func datedFacts(random rulestest.Random) rules.Facts {
	date := func() time.Time { return now.Add(time.Duration(random.IntN(80*24)-40*24) * time.Hour) }
	answers := rules.Answers{"has_web_interface": rules.Yes}
	found := rules.Finding{IDs: []string{"CVE-2027-0001"}, Severity: rules.Critical, FoundAt: date()}
	carried := rules.Carry{From: "ASM-001", Version: "1", Answers: answers.Digest()}
	return rules.Facts{
		Version: rules.Version{Answers: answers},
		Tests: rules.TestTallies{
			{Severity: rules.Critical, State: rules.FindingOpen, Count: 1, FoundOn: date()},
			{Severity: rules.High, State: rules.FindingAccepted, Count: 1, FoundOn: date(), Until: date()},
		},
		Triages: rules.Triages{{IDs: found.IDs, Outcome: rules.Accepted, Until: date()}},
		Assessment: &rules.Assessment{
			Evidence: []rules.Evidence{{Type: "threat_model", Review: rules.ReviewAccepted, DatedAt: date()}},
			Waivers:  []rules.Waiver{{Requirement: "sbom", State: rules.WaiverGranted, ExpiresAt: date()}},
			Scans:    []rules.Scan{{Findings: []rules.Finding{found}}},
			Services: []rules.Service{
				{Name: "SAST", Status: rules.ServiceRunning, Changed: rules.Act{At: date()}},
				{Name: "DAST", Status: rules.ServiceComplete, Changed: rules.Act{At: date()}, Carried: carried},
			},
		},
	}
}

func TestAVerdictHoldsUntilItsNextChange(t *testing.T) {
	policy := parse(t, `
evidence_types: [{name: threat_model, valid_days: 30}]
services: [{name: DAST, valid_days: 20}]
base_evidence: [sbom, threat_model]
scoping_rules:
  - {id: WEB, condition: {field: has_web_interface, equals: 1}, services: [SAST, DAST]}`)
	random := rulestest.New(1)
	for range 50 {
		f := datedFacts(random)
		for from := now; from.Before(ago(-80)); from = from.Add(rules.Day) {
			verdict := policy.Evaluate(f, from)
			last := ago(-1000)
			if next := policy.NextChange(f, verdict, from); !next.IsZero() {
				last = next.Add(-time.Nanosecond)
			}
			if later := policy.Evaluate(f, last); !reflect.DeepEqual(verdict, later) {
				t.Fatalf("the verdict changed between %s and %s:\n%s", from, last, cmp.Diff(verdict, later))
			}
		}
	}
}
