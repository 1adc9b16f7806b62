package rules_test

import (
	"slices"
	"strings"
	"testing"

	"prodsec/rules"
)

func policyWithChecks(checks string) (*rules.Policy, error) {
	text := "base_evidence: [threat_model]\nevidence_types:\n  - name: threat_model\n    " + checks
	return rules.LoadPolicy("policy.yaml", []byte(text), nil)
}

func TestAPolicysChecksReplaceTheBuiltInOnes(t *testing.T) {
	digests := map[string]bool{}
	for checks, want := range map[string][]string{
		"":           {"Assets", "Trust boundaries", "Data flows", "Threats", "Mitigations"},
		"checks: []": nil,
		"checks: [{name: assets}, {name: Tenants, phrases: [row level security]}]": {"assets", "Tenants"},
	} {
		p, err := policyWithChecks(checks)
		if err != nil {
			t.Fatal(err)
		}
		if got := p.CheckNames("threat_model"); !slices.Equal(got, want) || digests[p.Digest] {
			t.Errorf("%q: got %q, with the digest %s", checks, got, p.Digest)
		}
		digests[p.Digest] = true
		if len(want) > 0 && !slices.Contains(p.Checks("threat_model")[0].Phrases, "we protect") {
			t.Errorf("%q: a name alone lacks the built-in phrases", checks)
		}
	}
}

func TestFaultsInChecks(t *testing.T) {
	for checks, want := range map[string]string{
		"checks: [{phrases: [a]}]":                            "needs a name",
		"checks: [{name: A}, {name: a}]":                      "needs a name of its own",
		"checks: [{name: A, phrases: ['?']}]":                 "has no word",
		"checks: [" + strings.Repeat("{name: A}, ", 13) + "]": "at most 12 checks",
	} {
		if _, err := policyWithChecks(checks); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", checks, err)
		}
	}
}
