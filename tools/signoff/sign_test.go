package signoff_test

import (
	"fmt"
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/edit"
	"prodsec/tools/report"
	. "prodsec/tools/toolstest"
)

func setService(product, service, status string) string {
	return fmt.Sprintf(`{"product_id": %q, "service": %q, "status": %q}`, product, service, status)
}

// digestBlockers lists the blockers that a digest would show for a product.
func digestBlockers(f *Fixture, product string) []string {
	var texts []string
	for _, b := range f.Do(Member, "survey_blockers", `{}`).(report.Survey).Blockers {
		if b.ProductID == product {
			texts = append(texts, b.Text)
		}
	}
	return texts
}

func TestSelfApprovalNeedsTheSettingAndIsShown(t *testing.T) {
	f := Sample(t)
	f.Do(Reviewer, "update_service_status", setService("PROD-010", "API Security Testing", "in_progress"))
	grant := f.RequestWaiver(Reviewer, "PROD-010", "API Security Testing", "2027-02-01")
	f.Refused(tools.Forbidden, Reviewer, "decide_waiver", grant)

	f.Settings.AllowSelfApproval = true
	f.Configure(f.Settings)
	f.Do(Reviewer, "decide_waiver", grant)
	f.Do(Admin, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	Same(t, "self-approved", f.Readiness("PROD-010").SignOff.SelfApproved, true)
}

func TestSignOffClosesAndReturnsOnlyForALapse(t *testing.T) {
	f := Sample(t)
	const ref = `{"assessment_id": "ASM-001"}`
	refusal := f.Refused(tools.Conflict, Reviewer, "sign_off_assessment", ref)
	Same(t, "what stands", refusal.Details, []string{
		"SBOM: not scanned, since it was not submitted as a file (submit the file, or request a waiver)",
		"DAST is not complete",
		"Penetration Testing is not complete",
		"SBOM Review is not complete",
		"AI Security Assessment is not complete",
	})
	for _, service := range []string{"DAST", "SBOM Review", "AI Security Assessment"} {
		f.Do(Reviewer, "update_service_status", setService("PROD-001", service, "complete"))
	}
	f.Do(Reviewer, "decide_waiver", f.RequestWaiver(Alice, "PROD-001", "Penetration Testing", "2027-01-10"))
	f.Do(Reviewer, "decide_waiver", f.RequestWaiver(Alice, "PROD-001", "sbom", "2027-03-01"))
	f.Do(Reviewer, "sign_off_assessment", ref)

	const evidence = `{"product_id": "PROD-001", "evidence_type": "sbom", "text": "x"}`
	f.Refused(tools.Conflict, Reviewer, "sign_off_assessment", ref)
	f.Refused(tools.Conflict, Alice, "submit_evidence", evidence)
	f.Refused(tools.Conflict, Reviewer, "update_service_status", setService("PROD-001", "DAST", "failed"))

	f.Do(Alice, "save_product", `{"product_id": "PROD-001", "answers": {"has_embedded_firmware": true}}`)
	now := f.Readiness("PROD-001")
	Same(t, "changed", now.SignOff.ChangedSince, []string{"the answers", "a requirement is no longer met"})
	Same(t, "the verdict", now.Verdict, "NOT READY")
	Same(t, "in the digest", digestBlockers(f, "PROD-001"), nil)

	f.Advance(7 * rules.Day)
	lapsed := []string{"Penetration Testing: the waiver behind the sign-off has lapsed"}
	Same(t, "in the digest", digestBlockers(f, "PROD-001"), lapsed)

	reopened := f.Do(Reviewer, "revoke_sign_off", `{"assessment_id": "ASM-001", "reason": "lapsed"}`).(edit.Change)
	Same(t, "the status", reopened.Report.Status, rules.StatusInProgress)
	Same(t, "the sign-off", reopened.Report.SignOff, nil)
}
