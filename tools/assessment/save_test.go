package assessment_test

import (
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/assessment"
	. "prodsec/tools/assessment/assessmenttest"
)

func TestRegisteringMakesAMemberAnOwner(t *testing.T) {
	f := Sample(t)
	change := f.Do(Member, assessment.SaveProduct, `{"name": " New  One ", "owners": ["Bob@Example.com"]}`).(assessment.Change)
	same(t, "id and name", change.ProductID+" "+change.Report.ProductName, "PROD-011 New One")
	same(t, "owners", change.Report.Owners, []rules.Person{Member.Person, Bob.Person})
	same(t, "unanswered", len(change.Report.Unanswered), 5)

	f.Refused(tools.Conflict, Member, assessment.SaveProduct, `{"name": "new one"}`)
	f.Refused(tools.Conflict, Member, assessment.SaveProduct, `{"name": "prod-001"}`)
	f.Refused(tools.Invalid, Member, assessment.SaveProduct, `{"name": "ASM-1"}`)
	f.Refused(tools.NotFound, Admin, assessment.SaveProduct, `{"product_id": "PROD-404", "name": "x"}`)
	f.Refused(tools.Invalid, Member, assessment.SaveProduct, `{"name": "x", "answers": {"has_api": true}}`)
}

func TestOnlyAnIndependentReviewerShrinksAssessedScope(t *testing.T) {
	f := Sample(t)
	owningReviewer := Person("alice", tools.Admin)
	for _, change := range []string{
		`"answers": {"has_ai_ml": false}`,
		`"answers": {"has_ai_ml": null}`,
		`"answers": {"has_ai_ml": false}, "version": "5.0"`,
		`"answers": {"has_ai_ml": false}, "owners": ["bob@example.com"]`,
	} {
		f.Refused(tools.Forbidden, Alice, assessment.SaveProduct, `{"product_id": "PROD-001", `+change+`}`)
		f.Refused(tools.Forbidden, owningReviewer, assessment.SaveProduct, `{"product_id": "PROD-001", `+change+`}`)
	}
	f.Do(Alice, assessment.SaveProduct, `{"product_id": "PROD-001", "answers": {"has_mobile_app": false, "has_embedded_firmware": true}}`)
	f.Do(Reviewer, assessment.SaveProduct, `{"product_id": "PROD-001", "answers": {"has_ai_ml": false}}`)
	f.Do(Bob, assessment.SaveProduct, `{"product_id": "PROD-002", "answers": {"has_rest_api": false}}`) // never assessed
}

func TestNewVersionStartsNotReadyWithTheAnswers(t *testing.T) {
	f := Sample(t)
	next := f.Do(Alice, assessment.SaveProduct, `{"product_id": "PROD-001", "version": "5.0"}`).(assessment.Change).Report
	same(t, "verdict", next.Verdict+next.AssessmentID, "NOT READY")
	same(t, "services", len(next.RequiredServices), 7)
	same(t, "stored", f.Readiness("PROD-001"), next)
	same(t, "the old version is marked", f.Readiness("ASM-001").Superseded, true)

	f.Refused(tools.Forbidden, Alice, assessment.SaveProduct, `{"product_id": "PROD-001", "version": "4.2"}`)
	f.Do(Reviewer, assessment.SaveProduct, `{"product_id": "PROD-001", "version": "4.2"}`)
	same(t, "gone back", f.Readiness("PROD-001").AssessmentID, "ASM-001")
}

func TestCancellingDropsTheEvidence(t *testing.T) {
	f := Sample(t)
	f.Refused(tools.Conflict, Alice, assessment.CreateAssessment, `{"product_id": "PROD-001"}`)
	f.Do(Reviewer, assessment.UpdateStatus, `{"assessment_id": "asm-001", "status": "cancelled"}`)
	same(t, "provided", f.Readiness("PROD-001").ProvidedEvidence, []string{})
	f.Refused(tools.Conflict, Reviewer, assessment.UpdateStatus, `{"assessment_id": "ASM-001", "status": "in_progress"}`)
	fresh := f.Do(Alice, assessment.CreateAssessment, `{"product_id": "PROD-001"}`).(assessment.Change)
	same(t, "the new assessment", fresh.AssessmentID+" "+fresh.Report.Verdict, "ASM-010 NOT READY")
}
