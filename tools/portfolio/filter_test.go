package portfolio_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/assessment"
	"prodsec/tools/product"
	"prodsec/tools/readiness"
	"prodsec/tools/report"
	. "prodsec/tools/toolstest"
)

// numbers writes the products of a list in short, as in "1 5" for PROD-001 and PROD-005.
func numbers(result any) string {
	listed := result.(readiness.ListResult).Listed()
	number := func(s readiness.Summary) string { return strings.TrimLeft(s.ProductID, "PROD-0") }
	return strings.Join(tools.Convert(listed, number), " ")
}

func products(f *Fixture, who tools.Caller, arguments string) product.List {
	return f.Do(who, "list_products", arguments).(product.List)
}

func TestFiltersOfProducts(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	for _, tc := range []struct {
		filter, want string
		undecided    int
		words        string
	}{
		{`"owner": "alice"`, "1", 0, "owned by Alice Chen"},
		{`"owner": "BOB@example.com"`, "2", 0, "owned by Bob Martinez"},
		{`"owner": "carmen silva", "not": ["owner"]`, "1 2 4 5 6 7 8 9 10", 0, "not owned by Carmen Silva"},
		{`"owner": "none"`, "8", 0, "with no owner"},
		{`"owner": "Silva", "waiting_on": "security"`, "3", 0, "owned by Carmen Silva and waiting on security"},
		{`"stage": "testing"`, "1 5 6", 0, "that are in testing"},
		{`"stage": "sign_off_due"`, "10", 0, "that is waiting for sign-off"},
		{`"readiness": "NOT READY"`, "2 3 4 8 9", 0, "that are NOT READY"},
		{`"readiness": "NOT READY", "not": ["readiness"]`, "1 5 6 7 10", 0, "that are READY"},
		{`"status": "scoping"`, "3 8", 0, "with the status “scoping”"},
		{`"status": "none"`, "2", 0, "with no assessment"},
		{`"type": "saas-application"`, "1 6", 0, "of type SaaS Application"},
		{`"environment": "on premise"`, "2 5 9", 0, "hosted On-premise"},
		{`"environment": "aws", "service": "dast", "not": ["service"]`, "6 10", 0, "on AWS that do not require DAST"},
		{`"answers": {"has_ai_ml": true}`, "1 6", 1, "that answered yes to “Does it use AI or machine learning?”"},
		{`"answers": {"has_ai_ml": "no"}`, "2 3 5 7 8 9 10", 1, ""},
		{`"answers": {"has_ai_ml": true}, "not": ["answers"]`, "2 3 5 7 8 9 10", 1, ""},
		{`"answers": {"has_ai_ml": null}`, "4", 0, "that gave no answer to “Does it use AI or machine learning?”"},
		{`"answers": {"has_ai_ml": true, "has_web_interface": false}`, "6", 1, ""},
		{`"answers": {"has_ai_ml": true, "has_web_interface": true}`, "1", 0, ""},
		{`"unanswered": true`, "4", 0, "with an unanswered question"},
		{`"missing_evidence": "Threat model"`, "2 3 8 9", 1, "missing Threat model"},
		{`"missing_evidence": "test_credentials"`, "2 4 8 9", 0, ""},
		{`"missing_evidence": "any"`, "2 3 4 8 9", 0, "missing evidence"},
		{`"missing_evidence": "sbom", "not": ["missing_evidence"]`, "1 3 5 6 7 8 9 10", 1, "not missing SBOM"},
		{`"evidence": "firmware image"`, "2 9", 0, "that require Firmware image"},
		{`"evidence": "sbom", "evidence_status": "submitted"`, "1 3 5", 0, "with SBOM submitted"},
		{`"evidence_status": "pending"`, "3", 0, "with some evidence awaiting review"},
		{`"evidence": "any", "evidence_status": "expired"`, "8", 0, "with some evidence expired"},
		{`"evidence": "threat_model", "evidence_status": "accepted", "not": ["evidence_status"]`, "2 3 8 9", 1, ""},
		{`"service": "SCA"`, "1 2 3 5", 1, "that require SCA"},
		{`"service": "SCA", "not": ["service"]`, "6 7 8 9 10", 1, "that do not require SCA"},
		{`"service": "SCA", "service_status": "running"`, "5", 0, "with SCA running"},
		{
			`"service": "SCA", "service_status": "complete", "not": ["service_status"]`, "2 3 5", 1,
			"that require SCA (neither complete nor waived)",
		},
		{`"service_status": "failed"`, "5", 0, "with some service failed"},
		{`"service_status": "running", "not": ["service_status"]`, "2 3 4 7 8 9 10", 0, "with no service running"},
		{`"waiting_on": "security", "not": ["waiting_on"]`, "1 2 4 6 7 9 10", 0, "not waiting on security"},
		{`"due_before": "2027-01-08"`, "8 10", 0, "due before 8 Jan 2027"},
		{`"due_after": "2027-01-08", "due_before": "2027-01-29"`, "1 3", 0, ""},
		{`"overdue": true`, "8", 0, "that is overdue"},
		{`"overdue": false, "environment": "Azure"`, "4", 0, "on Azure that is not overdue"},
		{`"blocked": false`, "6 7 10", 0, "with no blocker"},
		{`"blocked": false, "not": ["blocked"], "query": "hub"`, "2", 0, "with a blocker"},
		{`"signed_off": true`, "7", 0, "that is signed off"},
		{`"waived": true`, "6", 0, "with a waiver in force"},
	} {
		list := products(f, Member, "{"+tc.filter+"}")
		Same(t, tc.filter, numbers(list), tc.want)
		Same(t, "total of "+tc.filter, list.Total, len(list.Products))
		Same(t, "undecided of "+tc.filter, list.Undecided, tc.undecided)
		if tc.words != "" {
			Same(t, "words of "+tc.filter, list.Words, tc.words)
		}
	}
}

func TestAQueryIgnoresTheCaseOfAnyLetter(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Admin, "save_product", `{"product_id": "PROD-003", "owners": ["Émile Roux <roux@example.com>"]}`)
	Same(t, "products", numbers(products(f, Member, `{"query": "Émile"}`)), "3")
}

func TestFiltersOfAssessments(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Admin, "save_product", `{"product_id": "PROD-007", "version": "3"}`)
	for filter, want := range map[string]string{
		`{"status": "in_progress"}`:                           "10 6 1",
		`{"status": "in_progress", "service": "DAST"}`:        "1",
		`{"environment": "GCP", "signed_off": false}`:         "3",
		`{"stage": "signed_off"}`:                             "7", // of the earlier version
		`{"environment": "AWS", "offset": 1, "limit": 1}`:     "6",
		`{"readiness": "NOT READY", "offset": 1, "limit": 2}`: "4 3",
	} {
		Same(t, filter, numbers(f.Do(Member, "list_assessments", filter)), want)
	}
	Same(t, "total", f.Do(Member, "list_assessments", `{"readiness": "READY", "limit": 1}`).(assessment.List).Total, 5)
	f.Refused(tools.Invalid, Member, "list_assessments", `{"status": "none"}`)
}

func TestFiltersOfBlockers(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	for filter, want := range map[string]string{
		`{"owner": "Carmen"}`:                                                  "3 threat_model, 3 sbom",
		`{"owner": "Carmen", "waiting_on": "security"}`:                        "3 sbom",
		`{"owner": "Carmen", "waiting_on": "security", "not": ["waiting_on"]}`: "3 threat_model",
		`{"owner": "Carmen", "evidence": "sbom", "not": ["evidence"]}`:         "3 threat_model",
		`{"owner": "Carmen", "missing_evidence": "any"}`:                       "3 threat_model",
		`{"owner": "me"}`:     "",
		`{"service": "DAST"}`: "5 DAST",
		`{"service": "DAST", "service_status": "running"}`: "",
		`{"missing_evidence": "threat_model"}`:             "8 threat_model, 3 threat_model",

		`{"missing_evidence": "threat_model", "evidence": "sbom"}`: "3 threat_model, 3 sbom",
	} {
		list := f.Do(Member, "list_blockers", filter).(report.BlockerList)
		got := tools.Convert(list.Blockers, func(b report.PortfolioBlocker) string {
			return strings.TrimLeft(b.ProductID, "PROD-0") + " " + b.About
		})
		Same(t, filter, strings.Join(got, ", "), want)
	}

	unassessed := func(filter string) int {
		return f.Do(Member, "list_blockers", filter).(report.BlockerList).Unassessed.Total
	}
	Same(t, "Bob's unassessed", unassessed(`{"owner": "Bob"}`), 1)
	Same(t, "the others' unassessed", unassessed(`{"owner": "Bob", "not": ["owner"]}`), 0)
}

func TestBlockersAreListedInTheOrderOfTheCard(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	call, _ := f.Try(Member, "list_blockers", `{}`)
	var shown []string
	for _, section := range call.Card(f.Layout()).Sections {
		for _, open := range section.Actions {
			if id := open.Intent.Calls[0].Strings()["product_id"]; !slices.Contains(shown, id) {
				shown = append(shown, id)
			}
		}
	}
	listed := call.Value.(report.BlockerList).Listed()
	Same(t, "assessments", tools.Convert(listed, func(s readiness.Summary) string { return s.AssessmentID }), shown)
	Same(t, "products", numbers(call.Value), "5 1 8 3 4")
}

func TestUnknownValuesAreRefused(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Admin, "save_product", `{"name": "Kiosk", "owners": ["Alice Wu <awu@example.com>"]}`)
	for filter, want := range map[string]string{
		`{"owner": "Alice"}`:                     "- Alice Chen (alice@example.com)\n- Alice Wu",
		`{"owner": "Carmin"}`:                    "Carmen Silva",
		`{"owner": "a.lice@example.com"}`:        "Alice Chen",
		`{"owner": "Zebedee", "not": ["owner"]}`: "There is no owner “Zebedee”.",
		`{"owner": " "}`:                         "There is no owner",
		`{"type": "SaaS"}`:                       "SaaS Application",
		`{"environment": "Heroku"}`:              "The choices are AWS, Azure, GCP, On-premise.",
		`{"service": "penetration"}`:             "Penetration Testing",
		`{"evidence": "threat modle"}`:           "threat_model",
		`{"missing_evidence": "passport"}`:       "There is no evidence type “passport”.",
		`{"answers": {"has_ai": true}}`:          `There is no question "has_ai"`,
		`{"answers": {"has_ai_ml": "maybe"}}`:    "it must be yes or no",
		`{"due_before": "next week"}`:            "YYYY-MM-DD",
		`{"not": ["owner"]}`:                     "no such filter is given",
		`{"blocked": true, "not": ["colour"]}`:   "no such filter is given",
		`{"service": "DAST", "service_status": "failed", "not": ["service"]}`: "has no state",
	} {
		for _, tool := range []string{"list_products", "list_assessments", "list_blockers"} {
			_, refusal := f.Try(Member, tool, filter)
			if refusal == nil || !strings.Contains(refusal.Error(), want) {
				t.Errorf("%s %s: got %v, want %q", tool, filter, refusal, want)
			}
		}
	}
}

// nextPage returns the arguments of a list's Next page button.
func nextPage(t *testing.T, f *Fixture, who tools.Caller, arguments string) string {
	t.Helper()
	call, refusal := f.Try(who, "list_products", arguments)
	if refusal != nil {
		t.Fatal(refusal)
	}
	return string(call.Card(f.Layout()).Actions[0].Intent.Calls[0].Arguments)
}

func TestMeIsTheSamePersonForWhoeverClicks(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Admin, "save_product", `{"name": "Kiosk", "owners": ["UALICE"]}`)
	alice := Alice
	alice.SlackID = "UALICE"

	Same(t, "words", products(f, alice, `{"owner": "me"}`).Words, "owned by Alice Chen")
	Same(t, "filter", products(f, Bob, `{"owner": "Me"}`).Filters.Owner, "bob@example.com")
	second := products(f, Bob, nextPage(t, f, alice, `{"owner": "me", "limit": 1}`))
	Same(t, "Alice's second page", numbers(second), "11")
	Same(t, "its words", second.Words, "owned by Alice Chen")

	Same(t, "a member's own", products(f, Member, `{"owner": "me"}`).Total, 0)
	rest := products(f, Bob, nextPage(t, f, Member, `{"owner": "me", "not": ["owner"], "limit": 9}`))
	Same(t, "the rest of the others'", numbers(rest), "10 11")
}

func TestOneOwnerUnderSeveralDetailsIsOnePerson(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Admin, "save_product", `{"name": "Kiosk", "owners": ["Alice Chen <UALICE>"]}`)
	f.Do(Admin, "save_product", `{"name": "Till", "owners": ["<alice@example.com UALICE>"]}`)
	for _, owner := range []string{"Alice", "alice@example.com", "UALICE"} {
		Same(t, owner, numbers(products(f, Member, `{"owner": "`+owner+`"}`)), "1 11 12")
	}
}

func TestEverySpellingOfAnEnvironmentCounts(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Admin, "save_product", `{"name": "Kiosk", "environment": "on premise"}`)
	Same(t, "products", numbers(products(f, Member, `{"environment": "ON-PREMISE"}`)), "2 5 9 11")
}

func TestAWaivedServiceIsNotStillToDo(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	const unfinished = `{"environment": "AWS", "service": "DAST",
		"service_status": "complete", "not": ["service_status"]}`
	Same(t, "before", numbers(products(f, Member, unfinished)), "1")
	f.Do(Reviewer, "decide_waiver", f.RequestWaiver(Alice, "PROD-001", "DAST", "2027-02-01"))
	Same(t, "after", numbers(products(f, Member, unfinished)), "")
	Same(t, "waived", numbers(products(f, Member, `{"service": "DAST", "service_status": "waived"}`)), "1")
}

func TestAFailureCountsAfterItsServiceIsDropped(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Gate.SetPolicy(Policy(t, strings.ReplaceAll(string(config.DefaultPolicy), "DAST", "Fuzzing")))
	Same(t, "failed", numbers(products(f, Member, `{"service_status": "failed"}`)), "5")
}

func TestOverdueBeginsAtMidnightInTheZone(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Advance(3*rules.Day + 15*time.Hour) // 23:00 UTC on the target date of PROD-010
	Same(t, "in UTC", numbers(products(f, Member, `{"overdue": true}`)), "8")
	f.Settings.Zone = time.FixedZone("east", 2*60*60)
	f.Configure(f.Settings)
	Same(t, "further east", numbers(products(f, Member, `{"overdue": true}`)), "8 10")
}

func TestTheResultRepeatsItsFilters(t *testing.T) {
	t.Parallel()
	const typed = `{"owner": "chen", "environment": "aws", "evidence": "Threat Model", "not": ["owner"]}`
	const want = `{"owner":"alice@example.com","environment":"AWS","evidence":"threat_model","not":["owner"]}`
	f := Sample(t)
	for _, tool := range []string{"list_products", "list_assessments", "list_blockers"} {
		call, _ := f.Try(Member, tool, typed)
		var result struct{ Filters json.RawMessage }
		if err := json.Unmarshal(call.JSON(), &result); err != nil {
			t.Fatal(err)
		}
		Same(t, tool, string(result.Filters), want)
		Same(t, tool+" is private", call.Private(), false)
	}
}

func TestCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.GoldenCall(Member, "list_products", `{"service": "SCA", "due_after": "2027-01-01", "limit": 2}`, "paged")
	f.GoldenCall(
		Member,
		"list_products",
		`{"service": "SCA", "not": ["service", "environment"], "environment": "AWS"}`,
		"inverted",
	)
	f.GoldenCall(Alice, "list_products", `{"owner": "me", "service": "DAST", "not": ["service"]}`, "none")
	const long = `{"type": "Embedded Device", "missing_evidence": "any",
		"answers": {"has_embedded_firmware": true, "has_ai_ml": false}}`
	f.GoldenCall(Member, "list_products", long, "long")
	f.GoldenCall(Member, "list_assessments", `{"service_status": "running", "environment": "AWS"}`)
	f.GoldenCall(
		Member,
		"list_blockers",
		`{"evidence": "any", "waiting_on": "team", "owner": "Dev", "not": ["owner"], "limit": 2}`,
	)

	unknown, _ := f.Try(Member, "list_products", `{"owner": "Carmin", "blocked": true}`)
	f.Golden("list_products.unknown_owner", unknown.Card(f.Layout()))
}
