package rules_test

import (
	"strings"
	"testing"
	"time"

	"prodsec/rules"
	"prodsec/rules/rulestest"
)

func parseFindingsKey(keys string) (*rules.Policy, error) {
	return rulestest.ParsePolicy("policy.yaml", []byte("base_evidence: [sbom]\nfindings: {"+keys+"}"))
}

func TestPolicyDecidesWhichTestFindingsBlock(t *testing.T) {
	found := time.Date(2027, 1, 4, 0, 0, 0, 0, time.UTC)
	var facts rules.Facts
	for _, severity := range rules.TestSeverities {
		open := rules.TestTally{Severity: severity, State: rules.FindingOpen, FoundOn: found, Count: 1}
		facts.Tests = append(facts.Tests, open)
	}

	for keys, want := range map[string]string{
		"":                                    "2 blocking test findings",
		"block_tests: [critical]":             "1 blocking test finding",
		"block_tests: [critical, low]":        "4 blocking test findings",
		"block_tests: [info]":                 "5 blocking test findings",
		"block_tests: []":                     "",
		"block: [low]":                        "2 blocking test findings",
		"fix_within_days: {high: 1, info: 1}": "1 blocking test finding; 2 overdue test findings",
	} {
		policy, err := parseFindingsKey(keys)
		if err != nil {
			t.Fatal(err)
		}
		frozen, err := rules.LoadFrozen(policy.Frozen())
		if err != nil {
			t.Fatal(err)
		}
		var texts []string
		for _, b := range frozen.Evaluate(facts, found.Add(2*rules.Day)).Blockers {
			if b.IsTestFindings() {
				texts = append(texts, b.Text)
			}
		}
		if got := strings.Join(texts, "; "); got != want {
			t.Errorf("%s: got %q, want %q", keys, got, want)
		}
	}
}

func TestOnlyAChangeOfMeaningForTestFindingsChangesTheDigest(t *testing.T) {
	byDefault, err := parseFindingsKey("")
	if err != nil {
		t.Fatal(err)
	}
	for keys, isSame := range map[string]bool{
		"block_tests: [critical, high], fix_within_days: {low: 120}": true,
		"block_tests: [medium]":       false,
		"fix_within_days: {low: 121}": false,
	} {
		policy, err := parseFindingsKey(keys)
		if err != nil {
			t.Fatal(err)
		}
		if (policy.Digest == byDefault.Digest) != isSame {
			t.Errorf("%s: the digest is %s, and by default %s", keys, policy.Digest, byDefault.Digest)
		}
	}
}

func TestFaultyKeysForTestFindingsAreRefused(t *testing.T) {
	for _, keys := range []string{"block_tests: [severe]", "fix_within_days: {high: 0}", "fix_within_days: {hihg: 3}"} {
		if _, err := parseFindingsKey(keys); err == nil {
			t.Errorf("%s was taken", keys)
		}
	}
}
