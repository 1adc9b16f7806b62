package config_test

import (
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"prodsec/config"
	"prodsec/rules"
)

func validateAgainstSchema(t *testing.T, text []byte) error {
	t.Helper()
	schema, err := rules.PolicySchema().Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	var document any
	if err := yaml.Unmarshal(text, &document); err != nil {
		t.Fatal(err)
	}
	return schema.Validate(document)
}

func TestSchemaRefusesAnUnknownKey(t *testing.T) {
	if err := validateAgainstSchema(t, []byte("scoping_rules: [{condition: {not: {feild: x}}}]")); err == nil {
		t.Error("the schema takes an unknown key")
	}
}

func TestPacks(t *testing.T) {
	for _, name := range config.Packs() {
		t.Run(name, func(t *testing.T) {
			source, err := config.OpenPolicy(t.TempDir(), name)
			if err != nil {
				t.Fatal(err)
			}
			p, err := source.Load()
			if err != nil {
				t.Fatal(err)
			}
			if err := validateAgainstSchema(t, source.Text); err != nil {
				t.Fatal(err)
			}

			runOwnCases(t, source, p)
			for _, w := range p.Warnings() {
				if !strings.Contains(w.Text, "replaces the rule RULE-WEB-001") {
					t.Error(w)
				}
			}
			if strings.Contains(strings.ToLower(string(source.Text)), "complian") {
				t.Error("the pack speaks of compliance")
			}
			for _, rule := range p.Rules {
				if len(p.Notices) > 0 && (rule.Citation == "" || rule.Basis == "") {
					t.Errorf("%s does not say where it comes from", rule.ID)
				}
			}
		})
	}
}

func runOwnCases(t *testing.T, source config.PolicySource, p *rules.Policy) {
	t.Helper()
	tests, err := rules.ParseTests(source.Name, source.Text)
	if err != nil {
		t.Fatal(err)
	}
	results, err := tests.Run(p)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range results {
		if len(r.Failures) > 0 {
			t.Errorf("%+v", r)
		}
	}
}

func TestAllPacksLoadTogether(t *testing.T) {
	all := config.PolicySource{
		Name: "policy.yaml",
		Text: append([]byte("include: [extended, eu-cra, fda-524b]\n"), config.DefaultPolicy...),
	}
	p, err := all.Load()
	if err != nil {
		t.Fatal(err)
	}
	if len(p.Notices) != 2 {
		t.Errorf("got the notices %q, want two", p.Notices)
	}
}
