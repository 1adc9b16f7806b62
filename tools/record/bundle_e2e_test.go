package record_test

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
	"prodsec/tools/record"
	"prodsec/tools/sca/scatest"
)

// newSignedOffSample has PROD-010 signed off as SGN-002, with a file, a triaged finding and a waiver behind it.
func newSignedOffSample(t *testing.T, settings string) *Harness {
	t.Helper()
	h := NewSampleWithAdvisories(t, settings)
	h.WriteFile("design <1>.txt", "The design, by Pat Private")
	h.MustRun("sbom", "add", "PROD-010", "bom.json")
	h.MustRun("evidence", "add", "PROD-010", "threat_model", "design <1>.txt", "--as", "imani@example.com")

	h.Call("review_evidence", `{"evidence_id": "EVD-022", "decision": "accept", "reason": "<script>alert(1)</script>"}`)
	h.Call("review_evidence", `{"evidence_id": "EVD-023", "decision": "accept", "reason": "Asked pat private & co"}`)
	h.Call("triage_vulnerability", `{
		"product_id": "PROD-010", "id": "CVE-2027-0001",
		"decision": "accepted", "until": "2027-02-01", "reason": "Pat Private says so"
	}`)
	h.LetNoComponentsStand("PROD-010")
	h.Call("sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	return h
}

var signedSection = regexp.MustCompile(`(?s)<section id="SGN-002">.*?</section>`)

// signedPart returns what a bundle holds of SGN-002.
func signedPart(files map[string]string) string {
	section := signedSection.FindString(files["report.html"])
	return files["sign-offs/SGN-002.json"] + section + files["files/EVD-023-design_1_.txt"]
}

func TestSignedOffPartOfTheExportNeverChanges(t *testing.T) {
	t.Parallel()
	h := newSignedOffSample(t, "")
	before := h.Bundle("PROD-010")
	report := before["report.html"]
	designHash := fmt.Sprintf("%x", sha256.Sum256([]byte("The design, by Pat Private")))
	WantText(t, "the signed-off part", signedPart(before),
		`"sign_off": {`, "Signed off", "The design", designHash, "RULE-API-001", "CVE-2027-0001",
		"no advisories for its ecosystem", "&lt;script&gt;",
	)
	WantNoText(t, "the report", report, "<script", "by &lt;&gt;")
	id := regexp.MustCompile(`ASM-\d+`).FindString(report)

	h.Advance(400 * rules.Day)
	h.WriteFile("policy.yaml", `
include: [extended, eu-cra]
evidence_types: [{name: threat_model, title: Another title}]`)
	h.WriteFile("prodsec.yaml", "timezone: Asia/Tokyo")
	h.Call("save_product", `{
		"product_id": "PROD-010", "name": "Renamed", "owners": ["bob@example.com"], "answers": {"has_ai_ml": true}
	}`)
	h.Call("save_product", `{"product_id": "PROD-010", "version": "99"}`)
	h.MustRun("advisories", "sync", "--from", scatest.Feeds(t, []string{"CVE-2027-0002"}, ParserFlaw))
	after := h.Bundle(id)
	Want(t, "the signed-off part", signedPart(after), signedPart(before))
	WantText(t, "what came since", after["report.html"], "Since the sign-off", "moved to version 99")

	h.Call("revoke_sign_off", `{"assessment_id": "`+id+`", "reason": "Too old"}`)
	after = h.Bundle(id)
	Want(t, "once it is revoked", signedPart(after), signedPart(before))
	WantText(t, "the revocation", after["report.html"], "Not signed off", "was revoked", "not from EUR-Lex")
	Want(t, "faults", fmt.Sprint(h.Verify().Faults), "[]")
}

func TestBundleInSlack(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.Mention(Alice, General, "export the audit bundle for PROD-001")
	Want(t, "the refusal's audience", h.Expect("Only reviewers may").OnlyFor, Alice)

	h.Command(Reviewer, General, "/prodsec", "bundle CloudSync Pro")
	Want(t, "where it went", h.ExpectFile().Channel, h.DM(Reviewer))
	h.Expect("I have sent you ASM-001.zip")

	h.Command(Reviewer, General, "/prodsec", "review PROD-007")
	h.Click(Reviewer, h.Expect("SIGNED OFF"), "Export for an auditor")
	Want(t, "where it went", h.ExpectFile().Channel, h.DM(Reviewer))
}

func TestAProductsBundleHasItsLastSignedOffVersion(t *testing.T) {
	t.Parallel()
	h := NewPlannerSample(t)
	h.AddPlannerSBOM("backend", "pkg:npm/logger@2.17.1")
	h.AcceptEvidence("EVD-022")
	h.Call("sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	h.Call("save_product", `{"product_id": "PROD-010", "version": "7"}`)

	for _, assessmentID := range []string{"ASM-009", "ASM-010"} {
		files := h.Bundle("PROD-010")
		Want(t, "assessment", Decode[record.Record](t, files["record.json"]).AssessmentID, assessmentID)
		for _, path := range []string{"sign-offs/SGN-002.json", "files/EVD-022-bom.json"} {
			if files[path] == "" {
				t.Errorf("the bundle of %s lacks %s", assessmentID, path)
			}
		}
		WantText(t, "the report of "+assessmentID, files["report.html"], "Route Planner 6.0")
		h.AddPlannerSBOM("backend", "pkg:npm/logger@2.18.0")
	}
	Want(t, "by the assessment's id", h.Bundle("ASM-010")["sign-offs/SGN-002.json"], "")
}
