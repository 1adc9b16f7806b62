package findings_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

const plannerRef = `{"product_id": "PROD-010"}`

func TestFindingCards(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	p.GoldenCall(imani, "list_findings", plannerRef, "empty")

	const finding = `{
		"product_id": "PROD-010", "service": "Penetration Testing", "severity": "critical",
		"title": "Anyone can read any route", "location": "GET /routes/{id}", "details": "Change the id."
	}`
	p.GoldenProposal(Reviewer, "add_finding", finding)
	p.GoldenCall(Reviewer, "add_finding", finding)
	p.scan(slices.Concat(hits(3, "sql", "error", ""), hits(1, "eval", "warning", suppressedAsTestCode))...)
	p.Advance(9 * rules.Day)
	p.GoldenCall(imani, "list_findings", plannerRef, "owner")
	p.GoldenCall(Reviewer, "list_findings", `{}`, "reviewer")
	p.GoldenCall(Reviewer, "list_findings", `{"like": "FND-002", "limit": 2}`, "group")
	p.GoldenCall(Member, "check_assessment_readiness", plannerRef)

	const report = `{"finding_id": "FND-001", "note": "In build 12"}`
	p.GoldenProposal(imani, "report_fixed", report)
	p.GoldenCall(imani, "report_fixed", report)
	p.GoldenCall(Reviewer, "decide_finding", decisionOn("FND-001", "accepted", `, "until": "2027-02-01"`))
	p.GoldenCall(Reviewer, "get_finding", `{"finding_id": "FND-001"}`)
	p.GoldenCall(imani, "get_finding", `{"finding_id": "FND-005"}`, "suppressed")
	p.Golden("import_findings", p.importSheet(pentestSheet).Card(p.Layout()))
}

func TestFindingForms(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	about := []string{plannerID}
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "finding", About: about})
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "findings_sheet", About: about})
	f.GoldenForm(imani, tools.FormRequest{Form: "report_fixed", About: about})
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "decide_finding", About: about, Topic: "3 high findings of sql"})
}

func TestSignOffCardShowsARunThatClosedMostFindings(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	p.scan(hits(10, "sql", "error", "")...)
	p.scan(hits(6, "sql", "error", "")...)
	p.scan()
	p.GoldenCall(Reviewer, "get_assessment", `{"assessment_id": "PROD-010"}`, "mass_closure")
}

func TestLongListIsPagedByGroup(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	var results []string
	for i := range 12 {
		results = append(results, hits(2, fmt.Sprint("rule-", i), "note", "")...)
	}
	p.scan(results...)
	Same(t, "groups on the first page", len(p.list("").Groups), 10)
	p.GoldenCall(imani, "list_findings", `{"product_id": "PROD-010", "group_offset": 10}`, "last_page")
}

func TestFindingAboutASecretCanStillBeDecided(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	clipped := strings.Repeat("Very ", 16) + "bad password=Xk9#mQ2vL7pw again"
	p.importSheet("title,severity\nThe login has password=Xk9#mQ2vL7pw,high\n" + clipped + ",high\n")
	p.GoldenCall(Reviewer, "list_findings", plannerRef, "masked") // this opens each button's form
}

func TestSignOffCardShowsSmallStepsAndLoweredSeverities(t *testing.T) {
	t.Parallel()
	p := newPlanner(t)
	for left := 10; left >= 2; left-- {
		p.scan(hits(left, "sql", "error", "")...)
		// A failed retest must not count as a finding that came back.
		p.Do(imani, "report_fixed", `{"finding_id": "FND-001"}`)
	}
	p.scan(hits(2, "sql", "note", "")...)
	p.wantBlockers()
	p.GoldenCall(Reviewer, "get_assessment", `{"assessment_id": "PROD-010"}`, "small_steps")
}
