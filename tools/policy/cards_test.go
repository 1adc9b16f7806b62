package policy_test

import (
	"errors"
	"strings"
	"testing"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/rules/strictyaml"
	"prodsec/tools/policy"
	. "prodsec/tools/toolstest"
)

// smallPolicy has a rule of each kind.
const smallPolicy = `
questions:
  - {field: has_ai_ml, text: "Does it use AI?"}
  - {field: trains, text: "Does it train a model?"}
scoping_rules:
  - {id: ALL, description: Every product, services: [SAST]}
  - id: AI
    description: Products with AI
    condition: {field: has_ai_ml, equals: 1}
    services: [DAST]
    evidence: [threat_model]
    basis: law
    citation: Act 1
  - id: TRAINING
    description: Products that train a model
    condition: {all: [{field: has_ai_ml, equals: 1}, {field: trains, equals: 1}]}
    evidence: [sbom]
    due: sign_off
  - id: ADVICE
    description: Good to have
    condition: {field: has_ai_ml, equals: 1}
    services: [Fuzzing]
    advisory: 1
`

func TestExplanationCards(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	f.GoldenCall(Member, "explain_policy", `{"offset": 1, "limit": 2}`, "paged")

	small := Policy(t, smallPolicy+"findings: {block: [], require_scan: false}\n")
	small.Notices = []string{"This is not legal advice."}
	f.Gate.SetPolicy(small)
	f.Do(Admin, "adopt_policy", `{}`)
	f.GoldenCall(Member, "explain_policy", `{}`)
}

func TestPreviewCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.GoldenCall(Bob, "preview_requirements", `{"add": "machine learning", "remove": "the REST API and firmware"}`)
	f.GoldenCall(Alice, "preview_requirements", `{"add": "AI"}`, "no_change")

	f.Gate.SetPolicy(Policy(t, smallPolicy))
	f.GoldenCall(Member, "preview_requirements", `{"answers": {"has_ai_ml": true}}`, "no_product")
}

func TestComparisonCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	const plain = "scoping_rules: [{services: [SAST], evidence: [threat_model]}]\n"
	const stricter = "scoping_rules: [{services: [SAST, DAST], evidence: [threat_model, sbom]}]\n"
	const settings = "max_waiver_days: 7\nevidence_types: [{name: threat_model, valid_days: 3000}]\n"
	for name, c := range map[string]struct{ from, to string }{
		"diff_policy":          {plain, stricter},
		"diff_policy.looser":   {stricter, plain},
		"diff_policy.settings": {plain, plain + settings},
		"diff_policy.same":     {string(config.DefaultPolicy), string(config.DefaultPolicy)},
	} {
		f.Gate.SetPolicy(Policy(t, c.from))
		call := callDiff(f, Policy(t, c.to))
		f.Golden(name, call.Card(f.Layout()))
	}
}

func TestCommandCards(t *testing.T) {
	t.Parallel()
	f := Empty(t)
	faults := strictyaml.List{{File: "policy.yaml", Line: 3, Text: "no rule asks for sbom"}}
	f.Golden("command.check", policy.Check{Policy: "0123abcd", Warnings: faults}.Card())
	f.Golden("command.check.faults", policy.Check{Faults: faults}.Card())

	passed := rules.TestResult{Name: "A web app needs DAST", Line: 2}
	failed := rules.TestResult{Name: "A library needs no DAST", Line: 9, Failures: []string{"one", "two"}}
	f.Golden("command.test", policy.TestsCard([]rules.TestResult{passed}))
	f.Golden("command.test.failed", policy.TestsCard([]rules.TestResult{passed, failed}))

	sixFaults := errors.New(strings.Repeat("policy.yaml:3: unknown key\n", 6))
	f.Golden("notice.broken", policy.BrokenCard("0123abcd", sixFaults))
}
