package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"

	"prodsec/bot/slacktest"
	"prodsec/tools/record"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
)

// plannerOffice has advisories, and a Route Planner that Bob owns and that lacks only an SBOM.
func plannerOffice(t *testing.T) *office {
	t.Helper()
	feeds := scatest.Feeds(t, nil, scatest.Advisory("CVE-2027-0001", "logger", "2.17.1", scatest.Critical))
	o := newOffice(t, roles+fmt.Sprintf("advisories: {from: %q}\n", feeds))
	o.preparePlanner()
	return o
}

func (o *office) preparePlanner() {
	o.tb.Helper()
	o.must("init", "--demo")
	o.must("call", "save_product", `{"product_id": "PROD-010", "owners": ["bob@example.com"], "answers": {"has_third_party_components": true}}`)
	for _, service := range []string{"SCA", "SBOM Review"} {
		o.must("call", "update_service_status", `{"product_id": "PROD-010", "status": "complete", "service": "`+service+`"}`)
	}
}

func (o *office) addSBOM(scope string, purls ...string) {
	o.tb.Helper()
	o.write("bom.json", scatest.SBOM(purls...))
	o.must("sbom", "add", "PROD-010", "bom.json", "--scope", scope, "--as", "bob@example.com")
}

func (o *office) acceptEvidence(ids ...string) {
	o.tb.Helper()
	for _, id := range ids {
		o.must("call", "review_evidence", `{"evidence_id": "`+id+`", "decision": "accept"}`)
	}
}

func TestScopesAndAThinScanInSlack(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testScopesAndAThinScanInSlack)
}

func testScopesAndAThinScanInSlack(t *testing.T) {
	o := plannerOffice(t)
	o.addSBOM("backend", "pkg:npm/logger@2.14.1")
	o.addSBOM("firmware", "pkg:npm/left-pad@1.0.0", "", "")
	o.acceptEvidence("EVD-022", "EVD-023")
	o.serve()

	o.Click(bob, o.card(bob, "/readiness", "PROD-010", "SBOM EVD-023: only 1 of its 3 components", "1 blocking"), "Submit")
	mended := o.AddFile(slacktest.File{Name: "mended.json", Content: []byte(scatest.SBOM("pkg:npm/logger@2.17.1"))})
	o.submit(bob, "So far: backend, firmware", fields{"File": mended.ID, "Scope": "backend"})
	o.hears("You submitted SBOM (EVD-024)")

	desk := o.card(reviewer, "/prodsec", "review PROD-010", "replaces EVD-022", "1 blocking finding would go: CVE-2027-0001 in logger 2.14.1")
	o.Click(reviewer, desk, "Accept")
	o.hears("You accepted SBOM (EVD-024)")

	o.Click(bob, o.card(bob, "/readiness", "PROD-010", "request a waiver"), "Request a waiver")
	o.submit(bob, "Last day", fields{"Requirement": "SBOM", "Reason": "The vendor gives no versions", "Last day": o.daysAhead(30)})
	o.hears("You requested a waiver for SBOM")
	o.Click(reviewer, o.card(reviewer, "/prodsec", "review PROD-010", "The vendor gives no versions"), "Grant")
	o.Click(reviewer, o.hears("You granted", "2 of 4 SBOM components were not assessed"), "Sign off")
	o.hears("SIGNED OFF", "rests on a waiver for SBOM", "2 of 4 SBOM components were not assessed")

	if page := o.bundle("PROD-010")["report.html"]; !hasAll(page, "2 of 4 SBOM components were not assessed", "EVD-023 (firmware)", "A sufficient scan") {
		t.Error(page)
	}
	o.must("audit", "verify")
}

func TestAScopeIsRetiredInSlack(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testAScopeIsRetiredInSlack)
}

func testAScopeIsRetiredInSlack(t *testing.T) {
	o := plannerOffice(t)
	o.addSBOM("old-agent", "pkg:npm/logger@2.14.1")
	o.addSBOM("backend", "pkg:npm/logger@2.17.1")
	o.acceptEvidence("EVD-022", "EVD-023")
	o.serve()
	o.Click(reviewer, o.card(reviewer, "/prodsec", "review PROD-010", "old-agent"), "Retire the scope")
	o.submit(reviewer, "1 blocking finding would go", fields{"Reason": "No longer shipped"})
	o.hears("You retired the scope of SBOM (EVD-022)", "Sign off")
}

func TestScanSaysIfTooLittleWasAssessed(t *testing.T) {
	t.Parallel()
	o := plannerOffice(t)
	scan := func(purls ...string) string {
		o.write("bom.json", scatest.SBOM(purls...))
		status, out, _ := o.run("sbom", "scan", "bom.json")
		return fmt.Sprint(status, " ", strings.Contains(out, "not enough for a sign-off"))
	}
	want(t, "most", scan("pkg:npm/a@1.0.0", "pkg:npm/b@1.0.0", ""), "0 false")
	want(t, "half", scan("pkg:npm/a@1.0.0", ""), "0 true")
	want(t, "none", scan(""), "2 false")
	o.write("policy.yaml", "include: [default]\nfindings: {require_scan: 0}")
	want(t, "half, where the policy does not mind", scan("pkg:npm/a@1.0.0", ""), "0 false")
}

func TestAProductsBundleHasItsLastSignedOffVersion(t *testing.T) {
	t.Parallel()
	o := plannerOffice(t)
	o.addSBOM("backend", "pkg:npm/logger@2.17.1")
	o.acceptEvidence("EVD-022")
	o.must("call", "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	o.must("call", "save_product", `{"product_id": "PROD-010", "version": "7"}`)
	for _, assessmentID := range []string{"ASM-009", "ASM-010"} {
		files := o.bundle("PROD-010")
		var r record.Record
		if err := json.Unmarshal([]byte(files["record.json"]), &r); err != nil {
			t.Fatal(err)
		}
		want(t, "assessment", r.AssessmentID, assessmentID)
		if files["sign-offs/SGN-002.json"] == "" || files["files/EVD-022-bom.json"] == "" || !strings.Contains(files["report.html"], "Route Planner 6.0") {
			t.Errorf("the bundle of %s lacks version 6.0", assessmentID)
		}
		o.addSBOM("backend", "pkg:npm/logger@2.18.0")
	}
	want(t, "by the assessment's id", o.bundle("ASM-010")["sign-offs/SGN-002.json"], "")
}

// In the earlier database, PROD-002's hub-api superseded hub-firmware, and hub-console awaits review.
func TestEarlierSBOMsKeepTheirFindingsAndGainScopes(t *testing.T) {
	t.Parallel()
	o := upgradedOffice(t)
	findings := func() string {
		var all []string
		for _, f := range called[sca.List](o, "list_vulnerabilities", `{"product_id": "PROD-002"}`).Findings {
			all = append(all, fmt.Sprint(f.Name, " ", f.Blocking, f.Scopes))
		}
		return strings.Join(all, "; ")
	}
	want(t, "as before", findings(), "logger true [hub-api]; cache false [hub-api]; parser false [hub-api]")

	o.write("bom.json", `{"metadata": {"component": {"type": "application", "name": "hub-api", "version": "2.1"}}, `+
		scatest.SBOM("pkg:npm/logger@2.17.1")[1:])
	var added struct {
		EvidenceID string `json:"evidence_id"`
	}
	if err := json.Unmarshal([]byte(o.must("sbom", "add", "PROD-002", "bom.json", "--json")), &added); err != nil {
		t.Fatal(err)
	}
	o.acceptEvidence(added.EvidenceID)
	want(t, "after the next build", findings(), "")
}
