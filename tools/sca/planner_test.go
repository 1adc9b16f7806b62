package sca_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/assessment"
	"prodsec/tools/evidence"
	"prodsec/tools/review"
	"prodsec/tools/sca/scatest"
	"prodsec/tools/scan"
	. "prodsec/tools/toolstest"
	"prodsec/tools/waiver"
)

// planner is a sample product that needs only its signature.
const planner = "PROD-010"

// sbomOf is an SBOM whose subject is an application, given as name@version.
func sbomOf(subject string, purls ...string) string {
	name, version, _ := strings.Cut(subject, "@")
	const format = `{"metadata": {"component": {"type": "application", "name": %q, "version": %q}}, `
	return fmt.Sprintf(format, name, version) + strings.TrimPrefix(scatest.SBOM(purls...), "{")
}

// withRequiredSBOM has advisories, and a planner whose testing is done but which needs an SBOM.
func withRequiredSBOM(t *testing.T) fixture {
	f := synced(t)
	f.Do(Admin, "save_product", `{"product_id": "PROD-010", "answers": {"has_third_party_components": true}}`)
	f.completeServices("SCA", "SBOM Review")
	return f
}

func (f fixture) completeServices(services ...string) {
	f.t.Helper()
	for _, service := range services {
		arguments := fmt.Sprintf(`{"product_id": "PROD-010", "status": "complete", "service": %q}`, service)
		f.Do(Reviewer, "update_service_status", arguments)
	}
}

// submitSBOM submits an SBOM for the planner, and returns its id.
func (f fixture) submitSBOM(in evidence.Request, content string) string {
	f.t.Helper()
	f.Advance(time.Minute)
	in.ProductID = planner
	in.Type = rules.SBOMType
	change, err := f.trySubmitFile(in, "bom.json", content)
	if err != nil {
		f.t.Fatal(err)
	}
	f.Advance(time.Minute)
	return change.EvidenceID
}

func (f fixture) submitBuild(subject string, purls ...string) string {
	f.t.Helper()
	return f.submitSBOM(evidence.Request{}, sbomOf(subject, purls...))
}

func (f fixture) submitLink(scope string) string {
	f.t.Helper()
	const format = `{"product_id": "PROD-010", "evidence_type": "sbom", "url": "https://example.com/bom", "scope": %q}`
	return f.Do(Admin, "submit_evidence", fmt.Sprintf(format, scope)).(evidence.Change).EvidenceID
}

func (f fixture) assessment() assessment.Assessment {
	f.t.Helper()
	return f.Do(Reviewer, "get_assessment", `{"assessment_id": "PROD-010"}`).(assessment.Assessment)
}

// checkOutstanding checks everything that blocks the planner's sign-off, each by a part of its text.
func (f fixture) checkOutstanding(when string, want ...string) {
	f.t.Helper()
	got := f.assessment().Outstanding
	if !slices.EqualFunc(got, want, strings.Contains) {
		f.t.Errorf("%s: got %q, want %q", when, got, want)
	}
}

// effectOfAccepting says what accepting the planner's first unreviewed SBOM would do.
func (f fixture) effectOfAccepting() *review.Effect {
	f.t.Helper()
	return f.assessment().Records.Unreviewed[0].SBOM.Accepting
}

const sbomWaiverRequest = `{"product_id": "PROD-010", "requirement": "SBOM", "reason": "x", "expires": "2027-02-01"}`

func (f fixture) waiveSBOM() {
	f.t.Helper()
	id := f.Do(Admin, "request_waiver", sbomWaiverRequest).(waiver.Change).WaiverID
	f.Do(Reviewer, "decide_waiver", `{"waiver_id": "`+id+`", "decision": "grant"}`)
}

func replacedIDs(effect *review.Effect) []string {
	return tools.Convert(effect.Replaces, func(s scan.Source) string { return s.EvidenceID })
}
