package sca_test

import (
	"slices"
	"strings"
	"testing"

	"prodsec/tools"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

func TestRights(t *testing.T) {
	t.Parallel()
	withFinding := func(base *Fixture) {
		f := fixture{base, t}
		f.sync(nil, critical)
		f.submit("PROD-003", oldLogger)
	}
	beginSync := func(f *Fixture) { f.Do(Admin, "begin_sync", `{"feeds": ["npm"]}`) }

	CheckRights(t, sca.Tools(), map[string]Rights{
		"get_sbom_summary":     {Arguments: `{"product_id": "PROD-003"}`, Granted: Insiders + AndModel},
		"list_vulnerabilities": {Arguments: `{"product_id": "PROD-003"}`, Granted: Insiders + AndModel},
		// The stranger owns another product, and searches only that one.
		"find_component": {Arguments: `{"name": "logger"}`, Granted: "stranger " + Insiders + AndModel},
		"get_vulnerability": {
			Arguments: `{"id": "CVE-2027-0001"}`,
			Granted:   Members + AndModel,
			Prepare:   withFinding,
		},
		"triage_vulnerability": {
			Arguments: `{"product_id": "PROD-003", "id": "CVE-2027-0001", "decision": "affected", "reason": "x"}`,
			Granted:   Approvers,
			Prepare:   withFinding,
		},
		"scan_sbom":    {Arguments: `{"file_id": "FILE_ID"}`, File: scatest.SBOM(oldLogger), Granted: Members},
		"begin_sync":   {Arguments: `{"feeds": ["npm"]}`, Granted: Admins},
		"finish_sync":  {Arguments: `{"sync": 1, "feeds": []}`, Granted: Admins, Prepare: beginSync},
		"rescan_sboms": {Granted: Admins},
	})
}

func TestOnlyOwnersAndReviewersLearnWhatAProductShips(t *testing.T) {
	t.Parallel()
	f := synced(t)
	f.submit("PROD-001", oldLogger)
	arguments := map[string]string{
		"get_sbom_summary":     `{"product_id": "PROD-001"}`,
		"list_vulnerabilities": `{"product_id": "PROD-001"}`,
		"find_component":       `{"name": "logger"}`,
		"get_vulnerability":    `{"id": "CVE-2027-0001"}`,
		"triage_vulnerability": `{"product_id": "PROD-001", "id": "CVE-2027-0001",
			"decision": "affected", "reason": "x"}`,
	}
	insiders := []tools.Caller{Alice, Reviewer, Person("alice", tools.Reviewer), Admin}
	others := []tools.Caller{Guest, Member, Bob}

	for _, tool := range sca.Tools() {
		for i, who := range slices.Concat(insiders, others) {
			call, _ := f.Try(who, tool.Name, arguments[tool.Name])
			showsVersion := strings.Contains(string(call.JSON()), "2.14.1")
			mayShow := i < len(insiders) && call.Private()
			if showsVersion && !mayShow {
				t.Errorf("%s leaks to %s", tool.Name, who.Email)
			}
		}
	}
}

func TestNoToolTellsAStrangerWhatAProductShips(t *testing.T) {
	t.Parallel()
	f := synced(t)
	f.submit("PROD-001", oldLogger)

	for _, tool := range f.Gate.Definitions() {
		for _, arguments := range []string{`{}`, `{"product_id": "PROD-001"}`, `{"assessment_id": "PROD-001"}`} {
			call, refusal := f.Try(Bob, tool.Name, arguments)
			text := toJSON(t, []any{call.Value, refusal})
			if strings.Contains(text, "logger") || strings.Contains(text, "CVE-2027") {
				t.Errorf("%s leaks: %s", tool.Name, text)
			}
		}
	}
}
