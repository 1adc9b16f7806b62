package rules_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"prodsec/rules"
	"prodsec/rules/rulestest"
)

const shortForm = `scoping_rules:
  - id: RULE-API-001
    description: An API is tested as an API
    condition: {field: has_rest_api, equals: 1}
    services: [API Security Testing]
base_evidence: [architecture_diagram, test_credentials]
evidence_rules:
  - condition: {field: has_third_party_components, equals: 1}
    evidence: [sbom]
`

func parse(t testing.TB, text string) *rules.Policy {
	t.Helper()
	p, err := rulestest.ParsePolicy("p.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// hasText reports whether err is an error whose message contains text.
func hasText(err error, text string) bool { return err != nil && strings.Contains(err.Error(), text) }

func TestShortFormLoads(t *testing.T) {
	want := []rules.Rule{
		{
			ID:          "RULE-BASE",
			Description: "Required of every product",
			Evidence:    []string{"architecture_diagram", "test_credentials"},
		},
		{
			ID:          "RULE-API-001",
			Description: "An API is tested as an API",
			When:        rules.Condition{Field: "has_rest_api", Op: rules.In, Values: []rules.Answer{rules.Yes}},
			Services:    []string{"API Security Testing"},
		},
		// Audit trails cite this id, so the way it is derived must never change.
		{
			ID:          "RULE-114B1A",
			Description: "has_third_party_components is yes",
			When: rules.Condition{
				Field:  "has_third_party_components",
				Op:     rules.In,
				Values: []rules.Answer{rules.Yes},
			},
			Evidence: []string{"sbom"},
		},
	}
	if diff := cmp.Diff(want, parse(t, shortForm).Rules); diff != "" {
		t.Error(diff)
	}
}

func TestDigestFollowsMeaning(t *testing.T) {
	want := parse(t, shortForm).Digest
	for name, text := range map[string]string{
		"CRLF and a byte-order mark": "\ufeff" + strings.ReplaceAll(shortForm, "\n", "\r\n"),
		"comments and markers":       "---\n# ours\n" + shortForm + "---\n",
		"no-break spaces":            strings.ReplaceAll(shortForm, " ", "\u00a0"),
		"yes for 1":                  strings.ReplaceAll(shortForm, "equals: 1", "equals: Yes"),
	} {
		if got := parse(t, text).Digest; got != want {
			t.Errorf("%s changed the digest", name)
		}
	}
	if parse(t, strings.Replace(shortForm, "equals: 1", "equals: 0", 1)).Digest == want {
		t.Error("another condition left the digest as it was")
	}
}

func TestFaultsNameTheLineAndTheFix(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"scoping_rules", "scoping_rule", `line 1: unknown key "scoping_rule"; did you mean scoping_rules?`},
		{"services:", "servces:", `line 5: unknown key "servces"; did you mean services?`},
		{"has_rest_api", "has_rest_apu", `line 4: unknown field "has_rest_apu"; did you mean has_rest_api?`},
		{"[sbom]", "[sbmo]", `line 9: unknown evidence type "sbmo"; did you mean sbom?`},
		{
			"[sbom]",
			"[pentest_report]\nevidence_types: [{name: runbook}]",
			`line 9: unknown evidence type "pentest_report"; the choices are`,
		},
		{"equals: 1", "equals: maybe", `line 4: equals cannot be "maybe"`},
		{", equals: 1", "", "line 4: this needs a whole condition"},
		{", equals: 1", ", equals: ", "line 4: this needs a whole condition"},
		{"[API Security Testing]", "API Security Testing", "line 5: services must be a list"},
		{"[API Security Testing]", "[]", "line 2: this rule requires nothing"},
		{"[sbom]", "[sbom, ~]", "line 9: each entry of evidence must be a single value"},
		{"- condition", "- id: rule-api-001\n    condition", "line 8: rule id rule-api-001 is already used on line 2"},
		{"evidence_rules", "scoping_rules", "line 7: scoping_rules is already given on line 1"},
		{"base_evidence", "---\nbase_evidence", "line 6: a second document starts here"},
		{"base_evidence", "stalled_after_days: 0\nbase_evidence", "line 6: a number of days must be from 1"},
		{"[API Security Testing]", "[sbom]", "sbom is both a service and an evidence type"},
		{"    services", "\tservices", "indent with spaces, not tabs"},
		{"An API", "Caf\xe9", "invalid UTF-8"},
		{shortForm, "", "the policy requires nothing"},
		{shortForm, "scoping_rules: []\nbase_evidence:\n", "the policy requires nothing"},
	} {
		_, err := rulestest.ParsePolicy("p.yaml", []byte(strings.Replace(shortForm, c.old, c.new, 1)))
		if !hasText(err, c.want) {
			t.Errorf("with %q: got %v, want %q", c.new, err, c.want)
		}
	}
}

func TestPolicyMayAddQuestionsAndTypes(t *testing.T) {
	p := parse(t, `
questions: [{field: takes_payments, text: "Does it take payments?"}]
evidence_rules: [{condition: {field: takes_payments, equals: 1}, evidence: [pci_attestation]}]`)
	got := p.Scope(rules.Answers{"takes_payments": rules.Yes}).Evidence
	if len(got) != 1 || p.Title(got[0].Name) != "Pci attestation" {
		t.Errorf("got %v", got)
	}
}

func TestParsePerson(t *testing.T) {
	for text, want := range map[string]rules.Person{
		" Alice@Example.com ":            {Email: "alice@example.com"},
		"Alice Chen <alice@example.com>": {Name: "Alice Chen", Email: "alice@example.com"},
		"Alice <U012AB3CD>":              {Name: "Alice", SlackID: "U012AB3CD"},
		"Alice Chen":                     {},
		"alice@example":                  {},
	} {
		wantErr := want == rules.Person{}
		got, err := rules.ParsePerson(text)
		if got != want || (err != nil) != wantErr {
			t.Errorf("%q: got %+v, %v", text, got, err)
		}
	}
	if (rules.Person{Name: "Alice"}).Is(rules.Person{Name: "Alice"}) {
		t.Error("a display name identified someone")
	}
}
