package inventory_test

import (
	"strings"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/product"
	"prodsec/tools/release"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

func TestRetiredProductsLeaveEveryListUntilTheyAreRestored(t *testing.T) {
	f := Sample(t)
	syncFlaw(t, f)
	shipOldLogger(t, f)
	f.Do(Reviewer, "tell_owners", `{"id": "`+flaw+`", "due": "2027-01-08"}`)
	f.Do(Reviewer, "add_finding", `{"product_id": "PROD-003", "service": "DAST", "title": "XSS", "severity": "high"}`)
	reads := []struct {
		who                   tools.Caller
		tool, arguments, name string
	}{
		{Member, "list_products", `{}`, "PayFlow"},
		{Member, "list_products", `{"query": "carmen"}`, "PayFlow"},
		{Member, "list_assessments", `{}`, "PayFlow"},
		{Member, "list_blockers", `{"limit": 500}`, "PayFlow"},
		{Member, "summarize_portfolio", `{"group_by": "owner"}`, "Carmen"},
		{Reviewer, "get_worklist", `{"full": true}`, "PayFlow"},
		{carmen, "get_worklist", `{}`, "PayFlow"},
		{Reviewer, "list_findings", `{}`, "PayFlow"},
		{Reviewer, "export_products", `{}`, "PayFlow"},
		{Reviewer, "find_component", `{"name": "logger"}`, "Beacon"},
		{Reviewer, "get_vulnerability", `{"id": "` + flaw + `"}`, "Beacon"},
		{Reviewer, "get_response", `{"id": "` + flaw + `"}`, "Beacon"},
	}
	wantListed := func(when string, want bool) {
		for _, r := range reads {
			isListed := strings.Contains(resultOf(t, f, r.who, r.tool, r.arguments), r.name)
			Same(t, r.name+" is in "+r.tool+" "+when, isListed, want)
		}
	}

	wantListed("at first", true)
	retire(f, "PROD-003")
	retire(f, "PROD-007")
	wantListed("once retired", false)
	Same(t, "in service", f.Do(Member, "list_products", `{}`).(product.List).Total, 8)
	Same(t, "retired", f.Do(Member, "list_products", `{"stage": "retired"}`).(product.List).Total, 2)
	others := f.Do(Member, "list_products", `{"stage": "retired", "not": ["stage"]}`).(product.List)
	Same(t, "not retired", others.Total, 8)

	f.Do(Reviewer, "restore_product", `{"product_id": "PROD-003"}`)
	f.Do(Reviewer, "restore_product", `{"product_id": "status beacon"}`)
	wantListed("once restored", true)
}

func TestWritesToARetiredProductAreRefused(t *testing.T) {
	f := Sample(t)
	f.Do(Reviewer, "add_finding", `{"product_id": "PROD-003", "service": "DAST", "title": "XSS", "severity": "high"}`)
	retire(f, "PROD-003")
	for tool, arguments := range map[string]string{
		"save_product":             `{"product_id": "PROD-003", "version": "8"}`,
		"submit_evidence":          `{"product_id": "PROD-003", "evidence_type": "threat_model", "text": "x"}`,
		"review_evidence":          `{"evidence_id": "EVD-008", "decision": "accept"}`,
		"update_assessment_status": `{"assessment_id": "ASM-002", "status": "cancelled", "reason": "x"}`,
		"sign_off_assessment":      `{"assessment_id": "ASM-002"}`,
		"decide_finding":           `{"finding_id": "FND-001", "decision": "fixed", "reason": "x"}`,
		"add_owner":                `{"product_id": "PROD-003", "person": "bob@example.com"}`,
		"request_ownership":        `{"product_id": "PROD-003"}`,
		"merge_products":           `{"from": "PROD-009", "into": "PROD-003"}`,
		tools.BuildFormTool:        `{"form": "evidence", "about": ["PROD-003"]}`,
	} {
		refusal := f.Refused(tools.Conflict, Admin, tool, arguments)
		wantText(t, tool+": "+refusal.Message, "is retired", "restore_product")
	}

	wantText(t, f.Refused(tools.Conflict, Admin, "save_product", `{"name": "payflow checkout"}`).Message, "retired")
	f.Refused(tools.Conflict, Reviewer, "retire_product", `{"product_id": "PROD-003", "reason": "Again"}`)
	f.Refused(tools.Conflict, Reviewer, "restore_product", `{"product_id": "PROD-001"}`)
	wantText(t, resultOf(t, f, carmen, "get_history", `{"product_id": "PROD-003"}`), "retired PayFlow", "Shut down")
}

func TestALeaverLosesARetiredProductToo(t *testing.T) {
	f := Sample(t)
	retire(f, "PROD-003")
	f.Do(Admin, "reassign_owner", `{"from": "carmen@example.com", "to": "bob@example.com"}`)
	f.Refused(tools.Forbidden, carmen, "get_history", `{"product_id": "PROD-003"}`)
}

func TestARetirementHoldsOnlyForWhatWasSeen(t *testing.T) {
	f := Sample(t)
	form := f.Do(Reviewer, tools.BuildFormTool, `{"form": "retire_product", "about": ["PROD-010"]}`).(card.Form)
	f.Do(Admin, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	request := form.Request().With("reason", "Shut down")
	f.Refused(tools.Stale, Reviewer, request.Tool, string(request.Arguments))
}

func TestARetiredProductIsNotWatched(t *testing.T) {
	f := Sample(t)
	shipOldLogger(t, f)
	retire(f, "PROD-007")
	revisions := func() int { return f.Do(grace, "get_history", `{"product_id": "PROD-007"}`).(product.History).Total }
	before := revisions()

	syncFlaw(t, f)
	if err := release.CheckRisks(t.Context(), f.DB, f.Gate); err != nil {
		t.Fatal(err)
	}
	Same(t, "entries in its history", revisions(), before)

	f.Do(Reviewer, "restore_product", `{"product_id": "PROD-007"}`)
	Same(t, "its stage, once restored", f.Readiness("PROD-007").Stage, rules.StageAtRisk)
}

func TestARetirementIsNoReview(t *testing.T) {
	f := Sample(t)
	const arguments = `{"product_id": "PROD-007", "evidence_type": "sbom", "scope": "web", "file_id": "FILE_ID"}`
	if call := f.TryFile(
		grace,
		"submit_evidence",
		arguments,
		"bom.json",
		scatest.SBOM(oldLogger),
	); call.Refusal != nil {
		t.Fatal(call.Refusal)
	}
	f.Advance(time.Hour)
	retire(f, "PROD-007")
	today := f.Now().Format(time.DateOnly)
	wantText(t, resultOf(t, f, Reviewer, "get_report", `{"from": "`+today+`", "to": "`+today+`"}`),
		`"reviews_done":0,"reviews_in_time":0`)
}

func TestRetirementCards(t *testing.T) {
	f := Sample(t)
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "retire_product", About: []string{"PROD-005"}})
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "retire_product", About: []string{"PROD-007"}}, "live")
	f.GoldenCall(Reviewer, "retire_product", `{"product_id": "PROD-007", "reason": "Shut down"}`)
	retire(f, "PROD-003")
	merge(f, "PROD-009", "PROD-002")
	f.GoldenCall(Member, "list_products", `{"stage": "retired"}`, "retired")
	f.GoldenCall(Member, "get_product_info", `{"product_id": "PROD-007"}`, "retired")
	f.GoldenCall(Reviewer, "get_assessment", `{"assessment_id": "PROD-003"}`, "retired")
	f.GoldenCall(Reviewer, "get_assessment", `{"assessment_id": "PROD-007"}`, "retired_signed")
	f.GoldenCall(Reviewer, "list_live_versions", `{"product_id": "PROD-007"}`, "retired")
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "restore_product", About: []string{"PROD-009"}})
	f.GoldenCall(Reviewer, "restore_product", `{"product_id": "PROD-007"}`)
}
