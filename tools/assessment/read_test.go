package assessment_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/assessment"
	"prodsec/tools/evidence"
	"prodsec/tools/product"
	"prodsec/tools/readiness"
	"prodsec/tools/report"
	. "prodsec/tools/toolstest"
)

const onlyALink = "SBOM: not scanned, since it was not submitted as a file (submit the file, or request a waiver)"

func services(r readiness.Report) (lines []string) {
	for _, s := range r.RequiredServices {
		lines = append(lines, s.Service+" "+s.Rule+" "+string(s.Status))
	}
	return lines
}

func TestTheTwoFixedSamples(t *testing.T) {
	f := Sample(t)
	sync := f.Readiness("PROD-001")
	Same(t, "heading", []string{sync.Title(), sync.AssessmentID, string(sync.Status), sync.Verdict}, []string{"CloudSync Pro 4.2", "ASM-001", "in_progress", "READY"})
	Same(t, "blockers", sync.Blockers, []string{onlyALink})
	Same(t, "provided", sync.ProvidedEvidence, []string{"architecture_diagram", "sbom", "test_credentials", "threat_model"})
	Same(t, "progress", *sync.Progress, 43)
	Same(t, "services", services(sync), []string{
		"SAST RULE-WEB-001 complete", "DAST RULE-WEB-001 running", "Penetration Testing RULE-WEB-001 not_started",
		"API Security Testing RULE-API-001 complete", "SCA RULE-SCA-001 complete", "SBOM Review RULE-SCA-001 not_started",
		"AI Security Assessment RULE-AI-001 running",
	})

	hub := f.Readiness("iot  GATEWAY hub")
	Same(t, "heading", []string{hub.ProductID, hub.Version, hub.AssessmentID, hub.Verdict}, []string{"PROD-002", "2.0", "", "NOT READY"})
	Same(t, "missing", hub.MissingEvidence, []string{"architecture_diagram", "firmware_image", "sbom", "test_credentials", "threat_model"})
	Same(t, "last of seven services", services(hub)[6:], []string{"Firmware Security Testing RULE-FW-001 not_started"})
	Same(t, "rules for the threat model", hub.Evidence[4].Rules, []string{"RULE-WEB-001", "RULE-FW-001"})
}

func TestEveryViewAgreesOnEveryOpenAssessment(t *testing.T) {
	f := Sample(t)
	kinds := map[rules.BlockerKind]bool{}
	for range 3 { // also once services have stalled and waivers have lapsed
		survey := f.Do(Member, "survey_blockers", `{}`).(report.Survey)
		Same(t, "total", f.Do(Member, "list_blockers", `{}`).(report.BlockerList).Total, len(survey.Blockers))
		for _, a := range f.Do(Member, "list_assessments", `{}`).(assessment.List).Assessments {
			if !a.Status.Open() {
				continue
			}
			ref := `{"assessment_id": "` + a.AssessmentID + `"}`
			r := f.Readiness(a.ProductID)
			Same(t, "get_blockers", f.Do(Member, "get_blockers", ref).(assessment.Blockers).Blockers, r.BlockerDetails)
			Same(t, "get_evidence_status", f.Do(Member, "get_evidence_status", ref).(evidence.Status).EvidenceLists, r.EvidenceLists)
			digested := []string{}
			for _, b := range survey.Blockers {
				if b.AssessmentID == a.AssessmentID {
					digested, kinds[b.Kind] = append(digested, b.Text), true
				}
			}
			Same(t, "digest of "+a.AssessmentID, slices.Sorted(slices.Values(digested)), slices.Sorted(slices.Values(r.Blockers)))
		}
		f.Advance(20 * rules.Day)
	}
	Same(t, "kinds of blocker in the sample", len(kinds), 10)
}

func TestEmptyListsAreNotNull(t *testing.T) {
	f := Empty(t)
	check := func(tool, arguments string) {
		t.Helper()
		if encoded, _ := json.Marshal(f.Do(Admin, tool, arguments)); strings.Contains(string(encoded), "null") {
			t.Errorf("%s: %s", tool, encoded)
		}
	}
	for _, tool := range []string{"list_products", "list_assessments", "list_blockers"} {
		check(tool, `{}`)
	}
	check("save_product", `{"name": "Bare"}`)
	for _, tool := range []string{"get_assessment", "get_assessment_status", "get_evidence_status", "get_blockers"} {
		check(tool, `{"assessment_id": "Bare"}`)
	}
}

func TestUnknownNameGetsChoicesAndNoVerdict(t *testing.T) {
	f := Sample(t)
	for typed, want := range map[string]tools.Choice{
		"Clodsync Pro": {ID: "PROD-001", Name: "CloudSync Pro"},
		"gatway":       {ID: "PROD-002", Name: "IoT Gateway Hub"},
		"gateway":      {ID: "PROD-002", Name: "IoT Gateway Hub", Partial: true},
		"PROD-02":      {ID: "PROD-002", Name: "IoT Gateway Hub"},
	} {
		Same(t, typed, f.Refused(tools.NotFound, Member, "check_assessment_readiness", `{"product_id": "`+typed+`"}`).Choices[0], want)
	}
	f.Refused(tools.NotFound, Member, "get_blockers", `{"assessment_id": "ASM-999"}`)
}

func TestRestrictedDataGoesOnlyToInsiders(t *testing.T) {
	f := Sample(t)
	for tool, arguments := range map[string]string{
		"get_product_info":    `{"product_id": "PROD-001"}`,
		"get_evidence_status": `{"assessment_id": "ASM-001"}`,
	} {
		for who, want := range map[tools.Caller]bool{Member: false, Bob: false, Alice: true, Reviewer: true} {
			result, _ := f.Try(who, tool, arguments)
			encoded, _ := json.Marshal(result.Value)
			if shown := strings.Contains(string(encoded), "staging.") || strings.Contains(string(encoded), "vault."); shown != want || result.Private() != want {
				t.Errorf("%s for %s: shown %v, marked %v", tool, who.Email, shown, result.Private())
			}
		}
	}
	if encoded, _ := json.Marshal(f.Readiness("Ledger Core")); strings.Contains(string(encoded), "cookie") {
		t.Error("the readiness report says why a service failed")
	}
}

func TestProductsArePagedAndSearchedLiterally(t *testing.T) {
	f := Sample(t)
	for arguments, want := range map[string]string{
		`{"offset": 8, "limit": 5}`: "10 PROD-009 PROD-010",
		`{"query": "BOB"}`:          "1 PROD-002",
		`{"query": "%"}`:            "0",
	} {
		list := f.Do(Member, "list_products", arguments).(product.List)
		got := fmt.Sprint(list.Total)
		for _, p := range list.Products {
			got += " " + p.ProductID
		}
		Same(t, arguments, got, want)
	}
}
