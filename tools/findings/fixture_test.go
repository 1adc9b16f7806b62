package findings_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/findings"
	. "prodsec/tools/toolstest"
)

// Imani owns the sample's Route Planner 6.0, which has nothing left but its sign-off.
var imani = Person("imani", tools.Member)

const plannerID = "PROD-010"

// A planner is the sample, with shorthands for Route Planner's findings.
type planner struct {
	*Fixture
	tb testing.TB
}

func newPlanner(tb testing.TB) planner { return planner{Fixture: Sample(tb), tb: tb} }

func asJSON(arguments any) string { return string(card.NewRequest("", arguments).Arguments) }

func (p planner) add(title, severity string) string {
	p.tb.Helper()
	arguments := card.Args{
		"product_id": plannerID,
		"service":    "penetration testing",
		"title":      title,
		"severity":   severity,
	}
	return p.Do(Reviewer, "add_finding", asJSON(arguments)).(findings.FindingChange).FindingID
}

// decide takes more arguments as JSON members, each after a comma.
func (p planner) decide(id, decision, more string) findings.FindingChange {
	p.tb.Helper()
	return p.Do(Reviewer, "decide_finding", decisionOn(id, decision, more)).(findings.FindingChange)
}

func decisionOn(id, decision, more string) string {
	return fmt.Sprintf(`{"finding_id": %q, "decision": %q, "reason": "I looked"%s}`, id, decision, more)
}

func (p planner) list(more string) findings.List {
	p.tb.Helper()
	return p.Do(Reviewer, "list_findings", `{"product_id": "PROD-010"`+more+`}`).(findings.List)
}

func (p planner) wantBlockers(want ...string) {
	p.tb.Helper()
	Same(p.tb, "blockers", p.Readiness(plannerID).Blockers, tools.OrEmpty(want))
}

func (p planner) wantState(id, version, want string) {
	p.tb.Helper()
	detail := p.Do(imani, "get_finding", asJSON(findings.FindingRef{FindingID: id, Version: version})).(findings.Detail)
	Same(p.tb, id+" in "+version, string(detail.State), want)
}

func (p planner) signOffAndStart(version string) {
	p.tb.Helper()
	p.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	p.Do(imani, "save_product", asJSON(card.Args{"product_id": plannerID, "version": version}))
}

// scan uploads the pipeline's results.
func (p planner) scan(results ...string) {
	p.tb.Helper()
	const arguments = `{"product_id": "PROD-010", "service": "SAST", "scope": "backend", "file_id": "FILE_ID"}`
	call := p.TryFile(Pipeline(plannerID), "add_results", arguments, "scan.sarif", scanOf(results...))
	if call.Refusal != nil {
		p.tb.Fatal(call.Refusal)
	}
}

func scanOf(results ...string) string {
	const format = `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [%s]}]}`
	return fmt.Sprintf(format, strings.Join(results, ","))
}

// hits returns n results of one rule, each in its own file. more is JSON members, each after a comma.
func hits(n int, rule, level, more string) []string {
	const format = `{"ruleId": %[1]q, "level": %[2]q, "message": {"text": "Unsafe %[1]s"}, "locations": [
		{"physicalLocation": {"artifactLocation": {"uri": "src/%[3]d.go"}, "region": {"startLine": 7}}}]%[4]s}`
	var results []string
	for i := range n {
		results = append(results, fmt.Sprintf(format, rule, level, i, more))
	}
	return results
}

const suppressedAsTestCode = `, "suppressions": [{"kind": "inSource", "justification": "test code"}]`

const plannerSheet = `{"product_id": "PROD-010", "service": "Penetration Testing", "file_id": "FILE_ID"}`

func (p planner) importSheet(content string) tools.Call {
	p.tb.Helper()
	return p.TryFile(Reviewer, "import_findings", plannerSheet, "pentest.csv", content)
}
