package route_test

import (
	"cmp"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"prodsec/agent/route"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
	"prodsec/tools/toolstest"
)

// An asker routes questions about the sample data, on Monday 4 January 2027.
type asker struct {
	*toolstest.Fixture
	router *route.Router
}

func newAsker(t *testing.T) asker {
	t.Helper()
	f := toolstest.Sample(t)
	return asker{f, route.New(f.Gate.Definitions())}
}

// ask routes the questions of one thread, which are separated by " / ", and returns the plan for the last.
func (a asker) ask(thread string) route.Plan {
	var (
		plan    route.Plan
		earlier []store.Turn
	)
	for text := range strings.SplitSeq(thread, " / ") {
		query, _ := json.Marshal(question.Query{Text: text})
		names := a.Do(toolstest.Reviewer, a.Gate.ToolFor(tools.ListsNames), string(query)).(question.Names)
		plan = a.router.Route(text, names, earlier)
		earlier = append(earlier, plan.Memory)
	}
	return plan
}

func describe(requests ...card.Request) string {
	return strings.Join(tools.Convert(requests, func(r card.Request) string {
		return r.Tool + strings.ReplaceAll(string(r.Arguments), `"`, "")
	}), " ")
}

func wantCalls(t *testing.T, wants map[string]string) {
	t.Helper()
	a := newAsker(t)
	for thread, want := range wants {
		plan := a.ask(thread)
		if got := describe(plan.Calls...); got != want || plan.Outcome != route.Answered {
			t.Errorf("%s\n got %s (%s)\nwant %s", thread, got, plan.Asks, want)
		}
	}
}

func TestAShortWordIsNotCorrectedAway(t *testing.T) {
	a := newAsker(t)
	for _, word := range []string{"react", "slate", "flask"} {
		plan := a.ask("which products use " + word + "?")
		isUsed := strings.Contains(describe(plan.Calls...), word)
		if !isUsed && !strings.Contains(plan.Asks, word) {
			t.Errorf("%s: got %s (%s)", word, describe(plan.Calls...), plan.Asks)
		}
	}
}

func TestFiltersAreUsed(t *testing.T) {
	wantCalls(t, map[string]string{
		"Which of Alice's products are blocked?": "list_products{blocked:true,owner:Alice Chen}",
		"What is not waiting on security?":       "list_products{not:[waiting_on],waiting_on:security}",
		"who hasn't sent a firmware image in":    "list_products{missing_evidence:firmware_image}",
		"which products are safe to ship?":       "list_products{stage:signed_off}",
		"who can skip DAST?":                     "list_products{not:[service],service:DAST}",
		"blocked products that need DAST":        "list_products{blocked:true,service:DAST}",
		"products where DAST is blocked":         "list_products{service:DAST,service_status:blocked}",
		"who needs SAST and hasn't finished it": "list_products{not:[service_status],service:SAST," +
			"service_status:complete}",
		"who needs DAST and is missing the SBOM": "list_products{missing_evidence:sbom,service:DAST}",
		"non-AWS products with no web UI": "list_products{answers:{has_web_interface:false},environment:AWS," +
			"not:[environment]}",
		"what is targeted for sign-off in March":     "list_products{due_after:2027-02-28,due_before:2027-04-01}",
		"which products have all their evidence in":  "list_products{missing_evidence:any,not:[missing_evidence]}",
		"what is Elena holding up?":                  "list_blockers{owner:Elena Novak,waiting_on:team}",
		"where did we waive DAST":                    "list_products{service:DAST,service_status:waived}",
		"what is due before March":                   "list_products{due_before:2027-03-01}",
		"products on AWS or Azure":                   "list_products{environment:AWS} list_products{environment:Azure}",
		"blockers, leaving out Elena's":              "list_blockers{not:[owner],owner:Elena Novak}",
		"Which logging controls aren't implemented?": "list_controls{not:[status],query:logging,status:implemented}",
		"high findings from SAST in payflow":         "list_findings{product_id:PROD-003,service:SAST,severity:high}",
		"what is FND-017?":                           "get_finding{finding_id:FND-017}",
		"who has fixed CVE-2021-44228?":              "get_response{id:CVE-2021-44228}",
		"which versions of payflow are live?":        "list_live_versions{product_id:PROD-003}",
		"who ships log4j-core below 2.17.1?":         "find_component{below_version:2.17.1,name:log4j-core}",
	})
}

func TestProductsAndVersionsAreUsed(t *testing.T) {
	wantCalls(t, map[string]string{
		"is CloudSync Pro 5 ready?":        "check_assessment_readiness{product_id:PROD-001,version:5}",
		"is CloudSync Pro v4.2 ready?":     "check_assessment_readiness{product_id:PROD-001}",
		"is the portal ready":              "check_assessment_readiness{product_id:PROD-008}",
		"why does the gateway need a SAST": "check_assessment_readiness{product_id:PROD-002,why:true}",
		"who owns the hub, and is payflow stuck?": "get_product_info{product_id:PROD-002} " +
			"get_blockers{assessment_id:PROD-003}",
		"Quick one before lunch. What's blocking Ledger Core?": "get_blockers{assessment_id:PROD-005}",
	})
}

func TestFollowUps(t *testing.T) {
	wantCalls(t, map[string]string{
		"is payflow ready? / And its evidence?":              "get_evidence_status{assessment_id:PROD-003}",
		"is payflow ready? / why?":                           "get_blockers{assessment_id:PROD-003}",
		"is payflow 7.0 ready? / same for the gateway":       "check_assessment_readiness{product_id:PROD-002}",
		"is payflow 7.0 ready? / and its evidence?":          "get_evidence_status{assessment_id:PROD-003,version:7.0}",
		"is payflow ready? / thanks / who owns it":           "get_product_info{product_id:PROD-003}",
		"payflow? / was Ledger ready in 2025? / who owns it": "get_product_info{product_id:PROD-005}",
		"is payflow ready? / which products are overdue":     "list_products{overdue:true}",
		"AWS products / only the overdue ones":               "list_products{environment:AWS,overdue:true}",
		"Alice's blocked products / now for Bob":             "list_products{blocked:true,owner:Bob Martinez}",
		"is payflow ready? / who ships quillstream?":         "find_component{name:quillstream}",
		"is payflow ready? / CVE-2021-44228":                 "get_vulnerability{id:CVE-2021-44228}",
		"is payflow ready? / what is overdue?":               "list_products{overdue:true}",
		"is payflow ready? / any blockers?":                  "get_blockers{assessment_id:PROD-003}",
		"AWS products / which are overdue":                   "list_products{environment:AWS,overdue:true}",
		"which products are ready / and the rest?":           "list_products{readiness:NOT READY}",
		"who is missing a threat model / what about SBOMs":   "list_products{missing_evidence:sbom}",
		"what is NIST-AU-2 / who owns that control?":         "get_control{control_id:NIST-AU-2}",
		"who ships lodash / and openssl?":                    "find_component{name:openssl}",
		"is Zephyr ready? / the gateway":                     "check_assessment_readiness{product_id:PROD-002}",
	})
}

// Each of these has a value, a negation or a word that no tool can use.
func TestNothingIsDropped(t *testing.T) {
	a := newAsker(t)
	for _, thread := range []string{
		"products with more than three blockers",
		"products signed off last month",
		"what could the testers route around today",
		"who owns Ledger Core? / what else do they own?",
		"how many products need mobile app testing?",
		"break the products down by environment",
		"mark Ledger Core as ready",
		"which products are written in Java",
		"products whose waiver is expiring",
		"products that are blocked or on AWS",
		"products not on AWS or Azure",
		"every product except CloudSync Pro",
		"who does not ship lodash",
		"was Ledger Core ready last month?",
		"what is blocking Ledger Core on Azure?",
		"vulnerabilities of Ledger Core 9",
		"list the products. Only the gold tier.",
		"products with more than three blockers / only on AWS",
		"products with more than three blockers / which of those are overdue?",
		"Alice's blocked products / and the rest?",
		"is payflow ready? / and Zephyr?",
		"is payflow ready? / is zephyr ready?",
		"is payflow ready? / is search ready?",
		"is payflow ready? / is 1099 ready?",
		"is payflow ready? / any blockers for search",
		"is the next version of CloudSync Pro ready?",
		"is CloudSync Pro version five ready?",
		"is 5 of CloudSync Pro ready?",
		"is cloudsync pro lite ready?",
		"products that are not ready or blocked",
		"products that are unsigned or overdue",
		"products with no API or no web interface",
		"which products don't have both a REST API and a web interface",
	} {
		if plan := a.ask(thread); plan.Outcome == route.Answered || len(plan.Choices) > route.MaxChoices {
			t.Errorf("%s: got %s and %d choices", thread, describe(plan.Calls...), len(plan.Choices))
		}
	}
}

func TestAwkwardNames(t *testing.T) {
	router := newAsker(t).router
	names := question.Names{
		Now: time.Date(2027, time.January, 4, 0, 0, 0, 0, time.UTC),
		Products: []question.ProductName{
			{ID: "1042", Name: "Portal", Version: "1.0"},
			{ID: "X8", Name: "Overdue Notices", Version: "R12"},
		},
		Owners:    []rules.Person{{Name: "June Green", Email: "june@example.com"}},
		Questions: []rules.Question{{Field: "exposure", Choices: []string{"internal", "public"}}},
	}
	for text, want := range map[string]string{
		"is 1042 ready?":                           "check_assessment_readiness{product_id:1042}",
		"is product 1042 ready?":                   "check_assessment_readiness{product_id:1042}",
		"is Overdue Notices R12 ready?":            "check_assessment_readiness{product_id:X8}",
		"is Portal beta ready?":                    "check_assessment_readiness{product_id:1042,version:beta}",
		"is Portal 1.0 beta ready?":                "check_assessment_readiness{product_id:1042,version:1.0-beta}",
		"which of June's products are blocked":     "list_products{blocked:true,owner:June Green}",
		"products owned by Green":                  "list_products{owner:June Green}",
		"products that don't have exposure public": "list_products{answers:{exposure:public},not:[answers]}",
		"is the customer portal ready?":            "",
		"which products are unsigned or overdue":   "",
	} {
		if got := describe(router.Route(text, names, nil).Calls...); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestFollowUpsToTurnsWithNoValues(t *testing.T) {
	a := newAsker(t)
	for stored, want := range map[string]string{
		`{"tool": "get_blockers", "products": ["PROD-003"]}`: "get_product_info{product_id:PROD-003}",
		`{"tool": "list_products"}`:                          "",
	} {
		var turn store.Turn
		if err := json.Unmarshal([]byte(stored), &turn); err != nil {
			t.Fatal(err)
		}
		if got := describe(a.router.Route("who owns it?", question.Names{}, []store.Turn{turn}).Calls...); got != want {
			t.Errorf("%s\n got %s\nwant %s", stored, got, want)
		}
	}
}

func TestUnknownNamesAreSaidToBeUnknown(t *testing.T) {
	a := newAsker(t)
	for text, want := range map[string]string{
		"is Zephyr ready?":                  "Zephyr",
		"what's blocking zephyr":            "zephyr",
		"is the payment gateway ready?":     "payment gateway",
		"status of CloudSync Lite":          "CloudSync Lite",
		"are CloudSync and Zephyr ready?":   "Zephyr",
		"which of Zoe's products are ready": "Zoe",
	} {
		plan := a.ask(text)
		if got := strings.Join(plan.Unknown, ", "); got != want || plan.Outcome != route.Asked || len(plan.Calls) > 0 {
			t.Errorf("%s: got %q and %s, want %q", text, got, describe(plan.Calls...), want)
		}
	}
}

func TestAChangeOffersItsForm(t *testing.T) {
	a := newAsker(t)
	for text, want := range map[string]string{
		"How do I get a review?":              "intake save_product{}",
		"we launch next month":                "intake save_product{target_date:2027-02-28}",
		"register Orbit Mail, it runs on AWS": "intake save_product{environment:AWS,name:Orbit Mail}",
		"bump the gateway from 2.0 to 2.1":    "edit save_product{product_id:PROD-002,version:2.1}",
		"waive DAST for payflow until March 3, please": "waiver request_waiver{expires:2027-03-03," +
			"product_id:PROD-003,requirement:DAST}",
		"record that the gateway has a mobile app": "answers save_product{answers:{has_mobile_app:true}," +
			"product_id:PROD-002}",
		"mark CIS-8.2 as partial": "control update_control{control_id:CIS-8.2,status:partial}",
	} {
		plan := a.ask(text)
		if plan.Outcome != route.Change || len(plan.Calls) > 0 || len(plan.Choices) == 0 {
			t.Errorf("%s: got %+v", text, plan.Outcome)
			continue
		}
		if got := plan.Choices[0].Form + " " + describe(plan.Choices[0].Request); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestEveryQuestionOnTheHelpCardIsAnswered(t *testing.T) {
	a := newAsker(t)
	others := map[string]string{"blockers": "list_blockers"} // it names no product
	fillIn := strings.NewReplacer("PRODUCT", "Ledger Core", "NAME", "notes.md")
	for _, tool := range a.Gate.Definitions() {
		for _, help := range tool.Help {
			if strings.HasPrefix(help.Ask, "/") {
				continue
			}
			if plan := a.ask(
				fillIn.Replace(help.Ask),
			); len(plan.Calls) != 1 ||
				plan.Calls[0].Tool != cmp.Or(others[help.Ask], tool.Name) {
				t.Errorf("%s: got %s (%s), want %s", help.Ask, describe(plan.Calls...), plan.Asks, tool.Name)
			}
		}
	}
}

func TestEachQuestionsFormExists(t *testing.T) {
	for _, tool := range toolstest.Empty(t).Gate.Definitions() {
		forms := map[string]bool{"": true}
		for _, form := range tool.Forms {
			forms[form.Name] = true
		}
		for _, q := range tool.Questions {
			if !forms[q.Form] {
				t.Errorf("%s has no form %s", tool.Name, q.Form)
			}
		}
	}
}

// Whatever is typed in a thread, the plan keeps its limits, and only ever calls a read.
func TestAnyWordsGiveAValidPlan(t *testing.T) {
	a := newAsker(t)
	pieces := strings.Fields(`not no or and , . ? 's it its the second one other rest only those why what which who is
		payflow gateway portal Status core Zephyr 2 v3 4.2 alice my AWS DAST sbom missing ready blocked waive cancel
		products controls NIST CIS-8.2 CVE-2021-44228 a.md lodash below before March previous register é 日本 🎉`)
	everyName, _ := json.Marshal(question.Query{Text: strings.Join(pieces, " ")})
	names := a.Do(toolstest.Reviewer, a.Gate.ToolFor(tools.ListsNames), string(everyName)).(question.Names)

	random := rand.New(rand.NewPCG(1, 2))
	var earlier []store.Turn
	for range 600 {
		var words []string
		for range random.IntN(7) {
			words = append(words, pieces[random.IntN(len(pieces))])
		}
		text := strings.Join(words, " ")
		plan := a.router.Route(text, names, earlier[max(0, len(earlier)-3):])
		earlier = append(earlier, plan.Memory)

		if len(plan.Calls) > route.MaxCalls || len(plan.Choices) > route.MaxChoices {
			t.Fatalf("%s: got %d calls and %d choices", text, len(plan.Calls), len(plan.Choices))
		}
		for _, call := range plan.Calls {
			if tool, _ := a.Gate.Lookup(call.Tool); tool.Class != tools.Read {
				t.Fatalf("%s: calls %s", text, call.Tool)
			}
		}
	}
}

func BenchmarkRoute(b *testing.B) {
	const text = "which of Alice's products on AWS are not waiting on security?"
	f := toolstest.Sample(b)
	names := f.Do(toolstest.Reviewer, f.Gate.ToolFor(tools.ListsNames), `{"text": "`+text+`"}`).(question.Names)
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			route.New(f.Gate.Definitions()).Route(text, names, nil)
		}
	})
	b.Run("longest", func(b *testing.B) {
		router := route.New(f.Gate.Definitions())
		long := strings.Repeat("is payflow or the portal not ready ", 114)
		names := f.Do(toolstest.Reviewer, f.Gate.ToolFor(tools.ListsNames), `{"text": "`+long+`"}`).(question.Names)
		for b.Loop() {
			router.Route(long, names, nil)
		}
	})
	b.Run("later", func(b *testing.B) {
		router := route.New(f.Gate.Definitions())
		for b.Loop() {
			router.Route(text, names, nil)
		}
	})
}
