package route_test

import (
	"strings"
	"testing"

	"prodsec/agent/route"
)

func TestQuestionsAboutChecks(t *testing.T) {
	a := newAsker(t)
	for text, want := range map[string]string{
		"check EVD-008":              "check_evidence{evidence_id:EVD-008",
		"what's missing in evd-008?": "check_evidence{evidence_id:EVD-008",
		"what is missing from the threat model of PROD-002?": "check_evidence{evidence_type:threat_model",
		"what changed in the SBOM for PROD-002?":             "check_evidence{evidence_type:sbom",
		"does PROD-003's threat model cover mitigations?":    "check_evidence{evidence_type:threat_model",
		"check EVD-008 for secrets":                          "scan_document",
		"has the threat model for PROD-003 been accepted?":   "get_evidence_status",
	} {
		plan := a.ask(text)
		if got := describe(plan.Calls...); !strings.HasPrefix(got, want) || plan.Outcome != route.Answered {
			t.Errorf("%s\n got %s (%s)\nwant %s", text, got, plan.Asks, want)
		}
	}
}
