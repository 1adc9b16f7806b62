package product_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/edit"
	. "prodsec/tools/toolstest"
)

func TestRegisteringMakesAMemberAnOwner(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	change := f.Do(Member, "save_product", `{"name": " New  One ", "owners": ["Bob@Example.com"]}`).(edit.Change)
	Same(t, "id and name", change.ProductID+" "+change.Report.ProductName, "PROD-011 New One")
	Same(t, "owners", change.Report.Owners, []rules.Person{Member.Person, Bob.Person})
	Same(t, "unanswered", len(change.Report.Unanswered), 5)

	f.Refused(tools.Conflict, Member, "save_product", `{"name": "new one"}`)
	f.Refused(tools.Conflict, Member, "save_product", `{"name": "prod-001"}`)
	f.Refused(tools.Invalid, Member, "save_product", `{"name": "ASM-1"}`)
	f.Refused(tools.NotFound, Admin, "save_product", `{"product_id": "PROD-404", "name": "x"}`)
	f.Refused(tools.Invalid, Member, "save_product", `{"name": "x", "answers": {"has_api": true}}`)
}

func TestOnlyAnIndependentReviewerShrinksAssessedScope(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	owningReviewer := Person("alice", tools.Admin)
	for _, change := range []string{
		`"answers": {"has_ai_ml": false}`,
		`"answers": {"has_ai_ml": null}`,
		`"answers": {"has_ai_ml": false}, "version": "5.0"`,
		`"answers": {"has_ai_ml": false}, "owners": ["bob@example.com"]`,
	} {
		f.Refused(tools.Forbidden, Alice, "save_product", `{"product_id": "PROD-001", `+change+`}`)
		f.Refused(tools.Forbidden, owningReviewer, "save_product", `{"product_id": "PROD-001", `+change+`}`)
	}
	const dropsNothing = `{"has_mobile_app": false, "has_embedded_firmware": true}`
	f.Do(Alice, "save_product", `{"product_id": "PROD-001", "answers": `+dropsNothing+`}`)
	f.Do(Reviewer, "save_product", `{"product_id": "PROD-001", "answers": {"has_ai_ml": false}}`)
	f.Do(Bob, "save_product", `{"product_id": "PROD-002", "answers": {"has_rest_api": false}}`) // never assessed
}

func TestNewVersionStartsNotReadyWithTheAnswers(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	next := f.Do(Alice, "save_product", `{"product_id": "PROD-001", "version": "5.0"}`).(edit.Change).Report
	Same(t, "verdict", next.Verdict+next.AssessmentID, "NOT READY")
	Same(t, "services", len(next.RequiredServices), 7)
	Same(t, "stored", f.Readiness("PROD-001"), next)
	Same(t, "the old version is marked", f.Readiness("ASM-001").Superseded, true)

	f.Refused(tools.Forbidden, Alice, "save_product", `{"product_id": "PROD-001", "version": "4.2"}`)
	f.Do(Reviewer, "save_product", `{"product_id": "PROD-001", "version": "4.2"}`)
	Same(t, "gone back", f.Readiness("PROD-001").AssessmentID, "ASM-001")
}

func TestCancellingDropsTheEvidence(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Refused(tools.Conflict, Alice, "create_assessment", `{"product_id": "PROD-001"}`)
	f.Do(Reviewer, "update_assessment_status", `{"assessment_id": "asm-001", "status": "cancelled"}`)
	Same(t, "provided", f.Readiness("PROD-001").ProvidedEvidence, []string{})
	const reopen = `{"assessment_id": "ASM-001", "status": "in_progress"}`
	f.Refused(tools.Conflict, Reviewer, "update_assessment_status", reopen)
	fresh := f.Do(Alice, "create_assessment", `{"product_id": "PROD-001"}`).(edit.Change)
	Same(t, "the new assessment", fresh.AssessmentID+" "+fresh.Report.Verdict, "ASM-010 NOT READY")
}

func TestNamingAnAssessedVersionStartsAnother(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	f.Do(Bob, "save_product", `{"name": "Nameless", "target_date": "2027-03-01"}`)
	change := f.Do(Bob, "save_product", `{"product_id": "Nameless", "version": "2.0"}`).(edit.Change)
	Same(t, "the assessment", change.AssessmentID, "")
}

func TestAProductHasAtMostTwentyOwners(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	withOwners := func(count int) string {
		addresses := make([]string, count)
		for i := range addresses {
			addresses[i] = fmt.Sprintf(`"o%d@example.com"`, i)
		}
		return `{"product_id": "PROD-002", "owners": [` + strings.Join(addresses, ",") + `]}`
	}

	f.Do(Admin, "save_product", withOwners(rules.MaxOwners))
	for _, count := range []int{rules.MaxOwners + 1, 10_000} {
		refusal := f.Refused(tools.Invalid, Admin, "save_product", withOwners(count))
		Same(t, "the refusal", refusal.Message, "A product can have at most 20 owners.")
	}
	Same(t, "its owners", len(f.Readiness("PROD-002").Owners), rules.MaxOwners)
}
