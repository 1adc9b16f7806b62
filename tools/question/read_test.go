package question_test

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/rules/spell"
	"prodsec/tools/question"
)

// language knows a few ordinary words besides the stop words.
type language struct{}

var ordinary = strings.Fields("products portal billing will status ready blocked core export search blockers")

func (language) IsCommon(word string) bool {
	return spell.IsStopWord(word) || slices.Contains(ordinary, word)
}

func (l language) IsGeneral(word string) bool { return l.IsCommon(word) }

func (language) Correct(word string) string {
	if i := slices.IndexFunc(ordinary, func(known string) bool { return spell.IsTypo(word, known) }); i >= 0 {
		return ordinary[i]
	}
	return word
}

// reader reads on Wednesday 13 January 2027.
var reader = question.NewReader(question.Names{
	Now: time.Date(2027, time.January, 13, 23, 30, 0, 0, time.FixedZone("", -8*3600)),
	Products: []question.ProductName{
		{ID: "PROD-001", Name: "CloudSync Pro", Version: "4.2"},
		{ID: "PROD-002", Name: "IoT Gateway Hub"},
		{ID: "PROD-003", Name: "Payment Gateway"},
		{ID: "PROD-004", Name: "Billing"},
		{ID: "PROD-005", Name: "Billing Export"},
		{ID: "PROD-006", Name: "Single Sign-On"},
		{ID: "PROD-008", Name: "Search & Rescue, <beta>"},
		{ID: "APP-17", Name: "Ledger Core"},
	},
	Owners: []rules.Person{
		{Name: "Alice Chen", Email: "alice@example.com"},
		{Name: "Will Ortega", Email: "will@example.com"},
		{Name: "Sam Okoye", Email: "sam.o@example.com"},
		{Name: "Sam Lind", Email: "sam.l@example.com"},
	},
	Types:        []string{"Mobile Application", "SaaS Application"},
	Environments: []string{"AWS", "Azure", "On-premise"},
	Services:     []string{"DAST", "Penetration Testing", "SBOM Review"},
	Evidence:     []question.EvidenceName{{Name: "sbom", Title: "SBOM"}, {Name: "threat_model", Title: "Threat model"}},
	Questions:    rules.BuiltInQuestions(),
	Frameworks:   []string{"NIST 800-53", "SOC 2"},
	Families:     []string{"AU", "8"},
	Teams:        []string{"Identity"},
}, language{})

// describe writes values as kind:name, with ! for a negation, ~ for a guess and | between options.
func describe(values []question.Value) string {
	var all []string
	for _, v := range values {
		text := string(v.Kind) + ":" + v.Name
		for _, option := range v.Options {
			text += "|" + option.Name
		}
		if v.Kind == question.Date {
			text += v.First + ".." + v.Last
		}
		if v.Negated {
			text = "!" + text
		}
		if v.Guessed {
			text += "~"
		}
		all = append(all, text)
	}
	return strings.Join(all, ", ")
}

func check(t *testing.T, wants map[string]string) {
	t.Helper()
	for text, want := range wants {
		if got := describe(reader.Read(text).Values); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

func TestProductsAndVersions(t *testing.T) {
	check(t, map[string]string{
		"CloudSync Pro 5":                  "product:PROD-001, version:5",
		"v3 of cloud sync":                 "version:3, product:PROD-001~",
		"cloudsyncpro 2.0-beta":            "product:PROD-001, version:2.0-beta",
		"the previous release of clodsync": "version:previous, product:PROD-001~",
		"the gateway":                      "product:|PROD-002|PROD-003~",
		"payment gateway's":                "product:PROD-003",
		"search & rescue, <beta>":          "product:PROD-008",
		"billing export":                   "product:PROD-005",
		"is Billing":                       "product:PROD-004",
		"sso":                              "product:PROD-006~",
		"prod 2, asm1 and app-17":          "product:PROD-002, product:ASM-001, product:APP-17",
		"PROD-099":                         "product:PROD-099",
		"log4j-core < 2.17.1":              "version:2.17.1",
		"top 5":                            "number:5",
	})
}

func TestAnOrdinaryWordMayBeAProduct(t *testing.T) {
	q := reader.Read("is billing ready")
	if got := describe(q.Values) + " / " + describe(q.Maybe); got != "state:ready / product:PROD-004" {
		t.Errorf("got %s", got)
	}
}

func TestPeopleAndOtherNames(t *testing.T) {
	check(t, map[string]string{
		"alice’s, or U0123ABC's":             "person:Alice Chen, person:U0123ABC",
		"will it":                            "",
		"will's":                             "person:Will Ortega",
		"owned by sam":                       "person:|Sam Okoye|Sam Lind",
		"my unowned":                         "person:me, person:none",
		"on prem SaaS":                       "environment:On-premise, type:SaaS Application",
		"the mobile apps":                    "type:Mobile Application",
		"with a mobile app":                  "answer:has_mobile_app",
		"pen-test, SBOM review and the sbom": "service:Penetration Testing, service:SBOM Review, evidence:sbom",
		"soc2 AU, family 8, Identity":        "framework:SOC 2, family:AU, family:8, team:Identity",
		"NIST 800-53 AC-2(1)?":               "control:NIST 800-53 AC-2(1)",
		"(CVE-2021-44228)":                   "vulnerability:CVE-2021-44228",
		`@"my notes" and PROD-001/a.md`:      "document:my notes, document:PROD-001/a.md",
		"blokers :tada:":                     "state:blocked",
	})
}

func TestNegation(t *testing.T) {
	check(t, map[string]string{
		"what is not waiting on security": "!state:on_security",
		"isnt ready":                      "!state:ready",
		"non-AWS with no web UI":          "!environment:AWS, !answer:has_web_interface",
		"all but the signed-off ones":     "!state:signed_off",
		"leaving Alice's out":             "!person:Alice Chen",
		"that Alice doesn't own":          "!person:Alice Chen",
		"neither ready nor blocked":       "!state:ready, !state:blocked",
		"not on AWS or Azure":             "!environment:AWS, !environment:Azure",
		"not unblocked":                   "state:blocked",
		"lacking a sign-off":              "!state:signed_off",
		"why isn't CloudSync Pro ready":   "product:PROD-001, !state:ready",
		"ready or not?":                   "state:ready",
		"I need the ready ones":           "state:ready",
		// A negation that fits no value, and an "or" between unlike values, stay for a tool to take.
		"none of Alice's are ready": "negation:, person:Alice Chen, state:ready",
		"ready, I think not":        "state:ready, negation:",
		"blocked or on AWS":         "state:blocked, or:, environment:AWS",
	})
}

func TestDates(t *testing.T) {
	check(t, map[string]string{
		"today":                        "date:2027-01-13..2027-01-13",
		"before Friday":                "date:..2027-01-14",
		"by next Friday":               "date:..2027-01-22",
		"this week":                    "date:2027-01-11..2027-01-17",
		"next month":                   "date:2027-02-01..2027-02-28",
		"last quarter":                 "date:2026-10-01..2026-12-31",
		"before the end of the month":  "date:..2027-01-31",
		"after 15th of March":          "date:2027-03-16..",
		"no later than Mar 15 2028":    "date:..2028-03-15",
		"between Feb 1 and 2027-03-02": "date:2027-02-01..2027-03-02",
		"within two weeks":             "date:2027-01-13..2027-01-27",
		"3 days ago":                   "date:2027-01-10..2027-01-10",
		"Q2":                           "date:2027-04-01..2027-06-30",
		"December":                     "date:2026-12-01..2026-12-31",
		"in 2031":                      "date:2031-01-01..2031-12-31",
		"may I":                        "",
		// These are no dates, so they stay for a tool to refuse.
		"February 30": "number:30",
		"3/4/2027":    "number:3, number:4, number:2027",
	})
}

func TestVariants(t *testing.T) {
	variants := reader.Read("ready on AWS or Azure").Variants()
	var got []string
	for _, variant := range variants {
		got = append(got, describe(variant.For(nil).Left()))
	}
	if want := []string{"state:ready, environment:AWS", "state:ready, environment:Azure"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// Whatever the words, each is in at most one value, and the values are in order.
func TestValuesNeverOverlap(t *testing.T) {
	pieces := strings.Fields(`not no or and , . ? 's ' " @ # < ( ) - the end of next between in 2 v3 4.2 weeks March may
		billing Gateway alice sam AWS off leaving out DAST sbom missing ready sign prod cis 8.2 a.md é 日本 :x: ́`)
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var text strings.Builder
		for range random.IntN(8) {
			text.WriteString(pieces[random.IntN(len(pieces))] + strings.Repeat(" ", min(random.IntN(5), 1)))
		}
		q := reader.Read(text.String())
		end := 0
		for _, v := range q.Values {
			if v.From < end || v.To < v.From || v.To > len(q.Words) {
				t.Fatalf("%q: got %+v", text.String(), q.Values)
			}
			end = v.To
		}
	}
}

func TestSieveKeepsWhatTheReaderFinds(t *testing.T) {
	for text, name := range map[string]string{
		"is clodsync ready":  "CloudSync Pro",
		"is cluodsync ready": "CloudSync Pro",
		"routeplanner":       "Route Planner",
		"who owns sso":       "Single Sign-On",
		"prod 7":             "Anything",
	} {
		if question.NewSieve(text).Score("PROD-007", name) == 0 {
			t.Errorf("%q lets no %s through", text, name)
		}
	}
	if score := question.NewSieve("blockers").Score("PROD-007", "Nimbus"); score != 0 {
		t.Errorf("an unrelated name has the score %d", score)
	}
}
