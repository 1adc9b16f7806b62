package assessment_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/assessment"
	"prodsec/tools/card"
	"prodsec/tools/edit"
	"prodsec/tools/portfolio"
	"prodsec/tools/product"
	"prodsec/tools/report"
	. "prodsec/tools/toolstest"
	"prodsec/tools/waiver"
)

func waive(f *Fixture, who tools.Caller, product, requirement, expires string) string {
	arguments := `{"product_id": "` + product + `", "requirement": "` + requirement + `", "reason": "later", "expires": "` + expires + `"}`
	return `{"decision": "grant", "waiver_id": "` + f.Do(who, "request_waiver", arguments).(waiver.Change).WaiverID + `"}`
}

func surveyed(f *Fixture, product string) (texts []string) {
	for _, b := range f.Do(Member, "survey_blockers", `{}`).(report.Survey).Blockers {
		if b.ProductID == product {
			texts = append(texts, b.Text)
		}
	}
	return texts
}

func TestWaiverDeadlines(t *testing.T) {
	f := Sample(t)
	f.Settings.Zone = time.FixedZone("", 3600)
	f.Configure(f.Settings)
	for _, expires := range []string{"2027-01-03", "2027-07-04", "2027-07-03T08:00:01Z", "soon"} {
		arguments := `{"product_id": "PROD-001", "requirement": "DAST", "reason": "x", "expires": "` + expires + `"}`
		Same(t, expires, f.Refused(tools.Invalid, Alice, "request_waiver", arguments).Field, "expires")
	}
	f.Do(Reviewer, "decide_waiver", waive(f, Alice, "PROD-001", "SBOM Review", "2027-07-03"))

	f.Do(Reviewer, "decide_waiver", waive(f, Alice, "PROD-001", "dast", "2027-01-04"))
	f.Advance(15*time.Hour - time.Millisecond)
	Same(t, "progress at the end of the last day, in the zone", *f.Readiness("PROD-001").Progress, 71)
	f.Advance(time.Millisecond)
	Same(t, "progress a moment later", *f.Readiness("PROD-001").Progress, 57)
}

func TestSelfApprovalNeedsTheSettingAndIsShown(t *testing.T) {
	f := Sample(t)
	f.Do(Reviewer, "update_service_status", `{"product_id": "PROD-010", "service": "API Security Testing", "status": "in_progress"}`)
	grant := waive(f, Reviewer, "PROD-010", "API Security Testing", "2027-02-01")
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
	Same(t, "what stands", f.Refused(tools.Conflict, Reviewer, "sign_off_assessment", ref).Details, []string{
		onlyALink, "DAST is not complete", "Penetration Testing is not complete", "SBOM Review is not complete", "AI Security Assessment is not complete",
	})
	for _, service := range []string{"DAST", "SBOM Review", "AI Security Assessment"} {
		f.Do(Reviewer, "update_service_status", `{"product_id": "PROD-001", "status": "complete", "service": "`+service+`"}`)
	}
	f.Do(Reviewer, "decide_waiver", waive(f, Alice, "PROD-001", "Penetration Testing", "2027-01-10"))
	f.Do(Reviewer, "decide_waiver", waive(f, Alice, "PROD-001", "sbom", "2027-03-01"))
	f.Do(Reviewer, "sign_off_assessment", ref)
	f.Refused(tools.Conflict, Reviewer, "sign_off_assessment", ref)
	f.Refused(tools.Conflict, Alice, "submit_evidence", `{"product_id": "PROD-001", "evidence_type": "sbom", "text": "x"}`)
	f.Refused(tools.Conflict, Reviewer, "update_service_status", `{"product_id": "PROD-001", "status": "failed", "service": "DAST"}`)

	f.Do(Alice, "save_product", `{"product_id": "PROD-001", "answers": {"has_embedded_firmware": true}}`)
	r := f.Readiness("PROD-001")
	Same(t, "changed", append(r.SignOff.ChangedSince, r.Verdict), []string{"the answers", "a requirement is no longer met", "NOT READY"})
	Same(t, "in the digest", surveyed(f, "PROD-001"), nil)
	f.Advance(7 * rules.Day)
	Same(t, "in the digest", surveyed(f, "PROD-001"), []string{"Penetration Testing: the waiver behind the sign-off has lapsed"})

	reopened := f.Do(Reviewer, "revoke_sign_off", `{"assessment_id": "ASM-001", "reason": "lapsed"}`).(edit.Change).Report
	Same(t, "reopened", reopened.Status == rules.StatusInProgress && reopened.SignOff == nil, true)
}

func TestDecisionIsStaleOnlyIfWhatItDecidesChanged(t *testing.T) {
	f := Sample(t)
	carmen := Person("carmen", tools.Member)
	accept := func() string {
		seen := f.Do(Reviewer, "get_assessment", `{"assessment_id": "ASM-002"}`).(assessment.Assessment).Token
		return `{"evidence_id": "EVD-008", "decision": "accept", "seen": "` + seen + `"}`
	}
	shown := accept()
	f.Do(carmen, "submit_evidence", `{"product_id": "PROD-003", "evidence_type": "SBOM", "text": "newer"}`)
	Same(t, "what changed", f.Refused(tools.Stale, Reviewer, "review_evidence", shown).Details, []string{"carmen@example.com submitted SBOM (EVD-022)"})

	shown = accept()
	f.Settings.Policy = Policy(t, "base_evidence: [sbom]")
	f.Configure(f.Settings)
	Same(t, "what changed", f.Refused(tools.Stale, Reviewer, "review_evidence", shown).Details, []string{"The policy changed"})

	shown = accept()
	f.Do(carmen, "submit_evidence", `{"product_id": "PROD-003", "evidence_type": "threat model", "text": "unrelated"}`)
	f.Do(Reviewer, "review_evidence", shown)
}

func TestCarriedEvidenceKeepsItsAge(t *testing.T) {
	f := Sample(t)
	f.Advance(340 * rules.Day) // the diagram and the threat model are now 359 days old
	f.Do(Alice, "save_product", `{"product_id": "PROD-001", "version": "5"}`)
	f.Do(Alice, "carry_evidence", `{"product_id": "PROD-001"}`)
	Same(t, "offered", f.Readiness("PROD-001").Verdict, "NOT READY")
	f.Do(Reviewer, "accept_carried_evidence", `{"assessment_id": "PROD-001"}`)
	Same(t, "accepted", f.Readiness("PROD-001").Verdict, "READY")
	f.Advance(6 * rules.Day)
	Same(t, "expired", f.Readiness("PROD-001").MissingEvidence, []string{"architecture_diagram", "threat_model"})
	next := f.Do(Alice, "save_product", `{"product_id": "PROD-001", "version": "6"}`).(edit.Change)
	Same(t, "still on offer", next.Report.Carriable, 2)
}

func TestNobodyCanNameAnothersFile(t *testing.T) {
	f := Sample(t)
	ctx, id := tools.Attach(f.As(Alice), "../design.pdf", []byte("confidential"))
	if err := f.Gate.Call(ctx, card.Request{Tool: "submit_evidence", Arguments: []byte(`{"product_id": "PROD-001", "evidence_type": "threat_model", "file_id": "` + id + `"}`)}).Err(); err != nil {
		t.Fatal(err)
	}
	f.Refused(tools.NotFound, Bob, "submit_evidence", `{"product_id": "PROD-002", "evidence_type": "threat_model", "file_id": "`+id+`"}`)
	file := f.Do(Reviewer, "get_evidence_file", `{"evidence_id": "EVD-022"}`).(tools.Download)
	Same(t, "the file", file.Name+" "+string(file.Content), ".._design.pdf confidential")
}

func TestPortfolioFigures(t *testing.T) {
	f := Sample(t)
	for by, want := range map[string]string{
		"state":            "no assessment 1, not ready 3, ready for testing 3, awaiting sign-off 1, signed off 1, cancelled 1",
		"missing_evidence": "Test credentials 4, Threat model 4, Architecture diagram 3, Firmware image 2, SBOM 2",
	} {
		p := f.Do(Member, "summarize_portfolio", `{"group_by": "`+by+`"}`).(portfolio.Summary)
		var got []string
		for _, g := range p.Groups {
			got = append(got, fmt.Sprint(g.Name, " ", g.Products))
		}
		Same(t, by, strings.Join(got, ", "), want)
		// The open assessments are 5, 12, 16, 21, 28, 45 and 70 days old.
		Same(t, "ages", []float64{*p.All.MedianAgeDays, *p.All.OldestDays}, []float64{21, 70})
	}
}

func TestHistoryIsPagedNewestFirst(t *testing.T) {
	f := Sample(t)
	h := f.Do(Reviewer, "get_history", `{"product_id": "PROD-003", "offset": 1, "limit": 1}`).(product.History)
	Same(t, "the page", fmt.Sprint(h.Total, len(h.Events), " ", h.Events[0].Summary, ": ", h.Events[0].Reason), "9 1 rejected Threat model: it leaves out the refund flow")
}

func TestAStakeOutlastsOwnership(t *testing.T) {
	f, owningAdmin := Sample(t), Person("alice", tools.Admin)
	f.Do(owningAdmin, "reassign_owner", `{"from": "alice@example.com", "to": "bob@example.com"}`)
	f.Refused(tools.Forbidden, owningAdmin, "save_product", `{"product_id": "PROD-001", "answers": {"has_ai_ml": false}}`)
	f.Refused(tools.Forbidden, owningAdmin, "update_service_status", `{"product_id": "PROD-001", "service": "DAST", "status": "complete"}`)
}

func TestNamingAnAssessedVersionStartsAnother(t *testing.T) {
	f := Empty(t)
	f.Do(Bob, "save_product", `{"name": "Nameless", "target_date": "2027-03-01"}`)
	Same(t, "assessment", f.Do(Bob, "save_product", `{"product_id": "Nameless", "version": "2.0"}`).(edit.Change).AssessmentID, "")
}

func TestHandingBackMovesTheBlockerAndKeepsIt(t *testing.T) {
	f := Sample(t)
	r := f.Do(Person("elena", tools.Member), "hand_back_service", `{"product_id": "PROD-005", "service": "dast", "reason": "patched"}`).(edit.Change).Report
	Same(t, "blocker", r.BlockerDetails[1].Text+" "+string(r.BlockerDetails[1].WaitingOn), "DAST: blocked (handed back: patched) security")
	f.Do(Reviewer, "update_service_status", `{"product_id": "PROD-005", "service": "DAST", "status": "running"}`)
	Same(t, "blocker", f.Readiness("PROD-005").Blockers[1], "DAST: failed, and not yet passed again")
}
