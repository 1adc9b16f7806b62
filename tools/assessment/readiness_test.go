package assessment_test

import (
	"encoding/json"
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/readiness"
	. "prodsec/tools/toolstest"
)

const onlyALink = "SBOM: not scanned, since it was not submitted as a file (submit the file, or request a waiver)"

func requiredServices(r readiness.Report) []string {
	return tools.Convert(r.RequiredServices, func(s readiness.ServiceLine) string {
		return s.Service + " " + s.Rule + " " + string(s.Status)
	})
}

func TestTheSampleThatIsReady(t *testing.T) {
	t.Parallel()
	r := Sample(t).Readiness("PROD-001")

	heading := []string{r.Title(), r.AssessmentID, string(r.Status), r.Verdict}
	Same(t, "heading", heading, []string{"CloudSync Pro 4.2", "ASM-001", "in_progress", "READY"})
	Same(t, "blockers", r.Blockers, []string{onlyALink})
	provided := []string{"architecture_diagram", "sbom", "test_credentials", "threat_model"}
	Same(t, "provided", r.ProvidedEvidence, provided)
	Same(t, "progress", *r.Progress, 43)
	Same(t, "services", requiredServices(r), []string{
		"SAST RULE-WEB-001 complete",
		"DAST RULE-WEB-001 running",
		"Penetration Testing RULE-WEB-001 not_started",
		"API Security Testing RULE-API-001 complete",
		"SCA RULE-SCA-001 complete",
		"SBOM Review RULE-SCA-001 not_started",
		"AI Security Assessment RULE-AI-001 running",
	})
}

func TestTheSampleThatHasNoAssessment(t *testing.T) {
	t.Parallel()
	r := Sample(t).Readiness("iot  GATEWAY hub")

	heading := []string{r.ProductID, r.Version, r.AssessmentID, r.Verdict}
	Same(t, "heading", heading, []string{"PROD-002", "2.0", "", "NOT READY"})
	missing := []string{"architecture_diagram", "firmware_image", "sbom", "test_credentials", "threat_model"}
	Same(t, "missing", r.MissingEvidence, missing)
	last := requiredServices(r)[6:]
	Same(t, "last of seven services", last, []string{"Firmware Security Testing RULE-FW-001 not_started"})
	Same(t, "rules for the threat model", r.Evidence[4].Rules, []string{"RULE-WEB-001", "RULE-FW-001"})
}

func TestUnknownNameGetsChoicesAndNoVerdict(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	for typed, want := range map[string]tools.Choice{
		"Clodsync Pro": {ID: "PROD-001", Name: "CloudSync Pro"},
		"gatway":       {ID: "PROD-002", Name: "IoT Gateway Hub"},
		"gateway":      {ID: "PROD-002", Name: "IoT Gateway Hub", Partial: true},
		"PROD-02":      {ID: "PROD-002", Name: "IoT Gateway Hub"},
	} {
		refusal := f.Refused(tools.NotFound, Member, "check_assessment_readiness", `{"product_id": "`+typed+`"}`)
		Same(t, typed, refusal.Choices[0], want)
	}
	f.Refused(tools.NotFound, Member, "get_blockers", `{"assessment_id": "ASM-999"}`)
}

func TestReadinessDoesNotSayWhyAServiceFailed(t *testing.T) {
	t.Parallel()
	encoded, err := json.Marshal(Sample(t).Readiness("Ledger Core"))
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(string(encoded), "cookie") {
		t.Errorf("the report has the reason: %s", encoded)
	}
}
