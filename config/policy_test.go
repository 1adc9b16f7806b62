package config_test

import (
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"prodsec/config"
	"prodsec/rules"
)

func TestPacks(t *testing.T) {
	schema, err := rules.PolicySchema().Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	fits := func(text []byte) error {
		var document any
		if err := yaml.Unmarshal(text, &document); err != nil {
			return err
		}
		return schema.Validate(document)
	}
	if fits([]byte("scoping_rules: [{condition: {not: {feild: x}}}]")) == nil {
		t.Error("the schema takes an unknown key")
	}
	for _, name := range config.Packs() {
		source, _ := config.OpenPolicy(t.TempDir(), name)
		p, err := source.Load()
		tests, testsErr := rules.ParseTests(name, source.Text)
		if err != nil || testsErr != nil || fits(source.Text) != nil {
			t.Fatal(name, err, testsErr, fits(source.Text))
		}
		results, err := tests.Run(p)
		for _, r := range results {
			if len(r.Failures) > 0 {
				t.Errorf("%s: %+v", name, r)
			}
		}
		for _, w := range p.Warnings() {
			if !strings.Contains(w.Text, "replaces the rule RULE-WEB-001") {
				t.Error(w)
			}
		}
		if err != nil || strings.Contains(strings.ToLower(string(source.Text)), "complian") {
			t.Error(name, err)
		}
		for _, rule := range p.Rules {
			if len(p.Notices) > 0 && (rule.Citation == "" || rule.Basis == "") {
				t.Errorf("%s does not say where it comes from", rule.ID)
			}
		}
	}
	all := config.PolicySource{Name: "policy.yaml", Text: append([]byte("include: [extended, eu-cra, fda-524b]\n"), config.DefaultPolicy...)}
	if p, err := all.Load(); err != nil || len(p.Notices) != 2 {
		t.Error("all together:", err)
	}
}
