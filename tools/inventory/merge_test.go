package inventory_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/findings"
	"prodsec/tools/inventory"
	"prodsec/tools/product"
	. "prodsec/tools/toolstest"
)

func TestNoMergeInTheSampleImprovesAVerdict(t *testing.T) {
	for from := 1; from <= 10; from++ {
		for into := 1; into <= 10; into++ {
			if from == into {
				continue
			}
			fromID, intoID := fmt.Sprintf("PROD-%03d", from), fmt.Sprintf("PROD-%03d", into)
			t.Run(fromID+" into "+intoID, func(t *testing.T) {
				t.Parallel()
				checkNoBetter(t, Sample(t), fromID, intoID)
			})
		}
	}
}

func checkNoBetter(t *testing.T, f *Fixture, from, into string) {
	gone, before := f.Readiness(from), f.Readiness(into)
	_, refusal := f.Try(Reviewer, "merge_products", `{"from": "`+from+`", "into": "`+into+`"}`)
	const hasFailedDAST = "PROD-005"
	if (refusal != nil) != (from == hasFailedDAST) {
		t.Fatalf("got the refusal %v", refusal)
	}
	if refusal != nil {
		return
	}

	after := f.Readiness(into)
	if after.Verdict == "READY" && before.Verdict != "READY" {
		t.Error("it has become READY")
	}
	for _, b := range before.BlockerDetails {
		if b.Kind != rules.BlockUnanswered && !after.HasBlocker(b.About) {
			t.Errorf("%q is gone", b.Text)
		}
	}
	required := fmt.Sprint(after.RequiredServices)
	for _, s := range append(gone.RequiredServices, before.RequiredServices...) {
		wantText(t, required, s.Service)
	}
	Same(t, "its owners", after.Owners, before.Owners)
	Same(t, "its accepted evidence", after.ProvidedEvidence, before.ProvidedEvidence)
	Same(t, "the duplicate's verdict", f.Readiness(from).Verdict, "NOT READY")
}

func scanAs(t *testing.T, f *Fixture, product, results string) {
	t.Helper()
	arguments := `{"product_id": "` + product + `", "service": "SAST", "scope": "backend", "file_id": "FILE_ID"}`
	report := `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [` + results + `]}]}`
	if call := f.TryFile(Pipeline(product), "add_results", arguments, "scan.sarif", report); call.Refusal != nil {
		t.Fatal(call.Refusal)
	}
}

func TestAMergeTakesUnsettledFindingsWithTheirAge(t *testing.T) {
	f := Sample(t)
	scanAs(t, f, "PROD-007", `{"ruleId": "sql", "level": "error", "message": {"text": "Unsafe SQL"}}`)
	for _, title := range []string{"Weak cipher", "Nothing really", "Known risk"} {
		arguments := card.Args{"product_id": "PROD-007", "service": "DAST", "title": title, "severity": "medium"}
		f.Do(Reviewer, "add_finding", string(card.NewRequest("", arguments).Arguments))
	}
	f.Do(Reviewer, "decide_finding", `{"finding_id": "FND-003", "decision": "false_positive", "reason": "x"}`)
	f.Do(Reviewer, "decide_finding",
		`{"finding_id": "FND-004", "decision": "accepted", "reason": "x", "until": "2027-03-01"}`)
	listed := func(who tools.Caller, product string) (lines []string) {
		list := f.Do(who, "list_findings", `{"product_id": "`+product+`", "state": "all"}`).(findings.List)
		for _, found := range list.Findings {
			lines = append(lines, fmt.Sprint(found.Title, ", ", found.State, ", ", found.Due))
		}
		return lines
	}
	original := listed(grace, "PROD-007")

	f.Advance(10 * rules.Day)
	merge(f, "PROD-007", "PROD-010")
	scanAs(t, f, "PROD-010", ``) // its own code is clean
	isSettled := func(line string) bool { return strings.Contains(line, "Nothing") }
	want := slices.DeleteFunc(slices.Clone(original), isSettled)
	Same(t, "how many were unsettled", len(want), 3)
	Same(t, "the survivor's findings", listed(imani, "PROD-010"), want)
	Same(t, "the duplicate's findings", listed(grace, "PROD-007"), original)
	Same(t, "one blocks", f.Readiness("PROD-010").HasBlocker(string(rules.BlockTestFindings)), true)

	f.Do(Reviewer, "restore_product", `{"product_id": "PROD-007"}`)
	merge(f, "PROD-007", "PROD-010")
	Same(t, "the findings after a second merge", listed(imani, "PROD-010"), want)
}

func TestAMergeKeepsALiveVersionsComponentsWatched(t *testing.T) {
	f := Sample(t)
	shipOldLogger(t, f)
	merge(f, "PROD-007", "PROD-010")
	syncFlaw(t, f)
	wantText(t, resultOf(t, f, Reviewer, "get_vulnerability", `{"id": "`+flaw+`"}`), "Route Planner")
	wantText(t, fmt.Sprint(f.Readiness("PROD-010").Blockers), "1 blocking vulnerability")
}

func TestAMergeTakesTheLabelsThatTheSurvivorLacks(t *testing.T) {
	f := Sample(t)
	f.Do(
		Reviewer,
		"save_product",
		`{"product_id": "PROD-009", "labels": {"Tier": "1", "Unit": "Retail", "PCI": "yes"}}`,
	)
	f.Do(Reviewer, "save_product", `{"product_id": "PROD-002", "labels": {"tier": "2", "pci": "Yes"}}`)
	f.GoldenCall(Reviewer, "preview_merge", `{"product_id": "PROD-009", "into": "PROD-002"}`, "labels")
	merge(f, "PROD-009", "PROD-002")
	for label, want := range map[string]int{"Unit=Retail": 1, "Tier=2": 1, "Tier=1": 0} {
		Same(t, label, f.Do(Member, "list_products", `{"label": "`+label+`"}`).(product.List).Total, want)
	}
}

func TestAMergeGivesNeitherTeamTheOthersRecord(t *testing.T) {
	f := Sample(t)
	merge(f, "PROD-003", "PROD-010")
	f.Refused(tools.Forbidden, carmen, "get_history", `{"product_id": "PROD-010"}`)
	f.Refused(tools.Forbidden, imani, "get_history", `{"product_id": "PROD-003"}`)
	f.Refused(tools.Forbidden, imani, "get_evidence_file", `{"evidence_id": "EVD-007"}`)
	f.Do(carmen, "get_evidence_file", `{"evidence_id": "EVD-007"}`)
}

func TestAMergedNameLeadsToTheLastSurvivor(t *testing.T) {
	f := Sample(t)
	merge(f, "Badge Reader", "PROD-002")
	merge(f, "PROD-002", "PROD-001")
	Same(t, "merged into", f.Readiness("badge reader").MergedInto, "PROD-001")
	found := f.Do(Member, "list_products", `{"query": "badge"}`).(product.List)
	Same(t, "found by the old name", found.Products[0].ProductID, "PROD-001")
	refusal := f.Refused(tools.Conflict, Admin, "save_product", `{"product_id": "PROD-009", "type": "x"}`)
	wantText(t, refusal.Message, "merged into CloudSync Pro (PROD-001)")
	f.Refused(tools.Conflict, Reviewer, "merge_products", `{"from": "PROD-001", "into": "PROD-009"}`)
	f.Refused(tools.Invalid, Reviewer, "merge_products", `{"from": "PROD-001", "into": "ASM-001"}`)
}

func TestAMergeHoldsOnlyForWhatWasSeen(t *testing.T) {
	for _, changed := range []string{"PROD-003", "PROD-001"} {
		f := Sample(t)
		preview := f.Do(Reviewer, "preview_merge", `{"product_id": "PROD-003", "into": "PROD-001"}`).(inventory.Preview)
		f.Do(Admin, "add_owner", `{"product_id": "`+changed+`", "person": "bob@example.com"}`)
		f.Refused(tools.Stale, Reviewer, "merge_products", string(card.NewRequest("", preview.Merge).Arguments))
	}
}

const hostingPolicy = `
questions:
  - {field: hosting, text: "Where does it run?", choices: [cloud, device]}
  - {field: is_public, text: "Is it public?"}
  - {field: has_login, text: "Has it a login?"}
base_evidence: []
scoping_rules:
  - {id: CLOUD, description: Cloud, condition: {field: hosting, equals: cloud}, services: [Cloud Review]}
  - {id: DEVICE, description: Device, condition: {field: hosting, equals: device}, services: [Hardware Review]}
  - id: LOGIN
    description: Login
    condition: {all: [{field: is_public, equals: 1}, {field: has_login, equals: 1}]}
    services: [Login Review]
`

func TestAnswersThatDiffer(t *testing.T) {
	const plain = `"hosting": "cloud", "is_public": false, "has_login": false`
	const public = `"hosting": "cloud", "is_public": true, "has_login": true`
	for name, c := range map[string]struct{ from, into, want, refusal string }{
		"two that count only together": {from: public, into: plain, want: "Login Review"},
		"the survivor's are stricter":  {from: plain, into: public, want: "Login Review"},
		"the duplicate has none":       {from: ``, into: public, want: "Login Review"},
		"each has its own requirement": {from: `"hosting": "device"`, into: plain, refusal: "Hardware Review"},
		"they would make it READY":     {from: public, into: ``, refusal: "unanswered"},
	} {
		t.Run(name, func(t *testing.T) {
			f := Empty(t)
			f.Settings.Policy = Policy(t, hostingPolicy)
			f.Configure(f.Settings)
			f.Do(Alice, "save_product", `{"name": "Old", "answers": {`+c.from+`}}`)
			f.Do(Alice, "save_product", `{"name": "New", "answers": {`+c.into+`}}`)
			const pair = `{"from": "Old", "into": "New"}`
			if c.refusal != "" {
				wantText(t, f.Refused(tools.Conflict, Reviewer, "merge_products", pair).Message, c.refusal)
				Same(t, "retired", f.Readiness("Old").Retired, false)
				return
			}
			f.Do(Reviewer, "merge_products", pair)
			wantText(t, fmt.Sprint(f.Readiness("New").RequiredServices), c.want, "Cloud Review")
		})
	}
}

func TestMergeCards(t *testing.T) {
	f := Sample(t)
	f.Do(Reviewer, "add_finding", `{"product_id": "PROD-003", "service": "DAST", "title": "XSS", "severity": "high"}`)
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "merge"})
	f.GoldenForm(Reviewer, tools.FormRequest{Form: "merge", About: []string{"PROD-003"}}, "from_a_card")
	f.GoldenCall(Reviewer, "preview_merge", `{"product_id": "PROD-003", "into": "PROD-007"}`)
	f.GoldenCall(Reviewer, "merge_products", `{"from": "PROD-003", "into": "PROD-007"}`)
	f.GoldenCall(Member, "check_assessment_readiness", `{"product_id": "PayFlow Checkout"}`, "merged")
	f.GoldenCall(Member, "get_product_info", `{"product_id": "PROD-007"}`, "survivor")
}
