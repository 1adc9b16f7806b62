package assessment_test

import (
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

// sampleStates names a product of the sample for each state that it shows.
var sampleStates = map[string]string{
	"testing":       "PROD-001",
	"no_assessment": "PROD-002",
	"in_review":     "PROD-003",
	"unanswered":    "PROD-004",
	"blocked":       "PROD-005",
	"waived":        "PROD-006",
	"signed_off":    "PROD-007",
	"no_owner":      "PROD-008",
	"cancelled":     "PROD-009",
	"to_sign":       "PROD-010",
}

func TestCardsOfEachSampleProduct(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	for state, id := range sampleStates {
		f.GoldenCall(Member, "check_assessment_readiness", `{"product_id": "`+id+`"}`, state)
		f.GoldenCall(Reviewer, "get_assessment", `{"assessment_id": "`+id+`"}`, state)
	}
	for _, state := range []string{"no_assessment", "unanswered", "blocked", "signed_off"} {
		arguments := `{"assessment_id": "` + sampleStates[state] + `"}`
		f.GoldenCall(Member, "get_assessment_status", arguments, state)
		f.GoldenCall(Member, "get_blockers", arguments, state)
	}
}

func TestAssessmentCardForEachRole(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.GoldenCall(Member, "get_assessment", `{"assessment_id": "PROD-003"}`, "member")
	f.GoldenCall(Person("carmen", tools.Member), "get_assessment", `{"assessment_id": "PROD-003"}`, "owner")

	const apiTesting = `"product_id": "PROD-005", "service": "API Security Testing"`
	f.Do(Reviewer, "update_service_status", `{`+apiTesting+`, "status": "failed", "reason": "It needs no login"}`)
	f.Do(Reviewer, "update_service_status", `{`+apiTesting+`, "status": "running"}`)
	f.GoldenCall(Person("elena", tools.Reviewer), "get_assessment", `{"assessment_id": "PROD-005"}`, "owning_reviewer")
}

func TestCardsOfAWaivedService(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Reviewer, "decide_waiver", `{"waiver_id": "WVR-002", "decision": "grant"}`)
	f.GoldenCall(Member, "get_assessment_status", `{"assessment_id": "PROD-006"}`, "waived_service")
	f.GoldenCall(Reviewer, "get_assessment", `{"assessment_id": "PROD-006"}`, "waived_service")
}

func TestCardsAfterASignOff(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	const product = `{"product_id": "PROD-007"}`
	f.Do(Admin, "save_product", `{"product_id": "PROD-007", "environment": "AWS"}`)
	f.GoldenCall(Member, "check_assessment_readiness", product, "changed")

	signedID := f.Readiness("PROD-007").AssessmentID
	f.Do(Admin, "save_product", `{"product_id": "PROD-007", "version": "3"}`)
	f.GoldenCall(Member, "check_assessment_readiness", product, "next_version")
	f.Do(Admin, "carry_evidence", product)
	f.GoldenCall(Reviewer, "get_assessment", `{"assessment_id": "PROD-007"}`, "carried")

	f.Settings.Policy = Policy(t, "base_evidence: [threat_model]")
	f.Configure(f.Settings)
	f.GoldenCall(Member, "check_assessment_readiness", `{"product_id": "`+signedID+`"}`, "superseded")
}

func TestReadinessCardShowsARulesTerms(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	f.Settings.Policy = Policy(t, `
scoping_rules:
  - {id: LAW-1, condition: {field: has_ai_ml, equals: 1}, services: [DAST], citation: Article 1, waivable: false}
  - {id: LAW-2, condition: {field: has_ai_ml, equals: 1}, evidence: [threat_model], due: sign_off}
  - {id: TIP-1, condition: {field: has_ai_ml, equals: 1}, services: [SAST], advisory: true}`)
	f.Configure(f.Settings)
	f.Do(Alice, "save_product", `{"name": "Helper", "answers": {"has_ai_ml": true}}`)
	f.GoldenCall(Member, "check_assessment_readiness", `{"product_id": "Helper"}`, "terms")
}

func TestListCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.GoldenCall(Member, "list_assessments", `{}`)
	f.GoldenCall(Member, "list_assessments", `{"status": "in_progress", "offset": 1, "limit": 1}`, "second_page")
	Empty(t).GoldenCall(Member, "list_assessments", `{}`, "empty")
}

func TestWriteCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	const create = `{"product_id": "PROD-002", "target_date": "2027-03-01"}`
	f.GoldenProposal(Bob, "create_assessment", create)
	f.GoldenCall(Bob, "create_assessment", create)

	const cancel = `{"assessment_id": "ASM-002", "status": "cancelled", "reason": "It will not ship"}`
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "cancel", About: []string{"ASM-002"}})
	f.GoldenProposal(Reviewer, "update_assessment_status", cancel)
	f.GoldenCall(Reviewer, "update_assessment_status", cancel)
}
