package controls_test

import (
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/controls"
	. "prodsec/tools/toolstest"
)

func TestFilters(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.Do(Reviewer, "update_control", `{"control_id": "CIS-11.2", "owner": "none"}`)
	for filter, want := range map[string]string{
		`{"framework": "soc2"}`:                                            "SOC2-CC6.1 SOC2-CC7.2 SOC2-CC8.1",
		`{"family": "au"}`:                                                 "NIST-AU-2 NIST-AU-3",
		`{"family": "CC6"}`:                                                "SOC2-CC6.1",
		`{"family": "8"}`:                                                  "CIS-8.2",
		`{"family": "16", "framework": "CIS"}`:                             "CIS-16.12 CIS-16.13",
		`{"family": "AU", "framework": "CIS"}`:                             "",
		`{"owner": "identity"}`:                                            "CIS-6.3 NIST-AC-2 SOC2-CC6.1",
		`{"owner": "Cloud", "query": "logging"}`:                           "CIS-8.2",
		`{"owner": "none", "framework": "CIS"}`:                            "CIS-11.2",
		`{"status": "partial", "framework": "NIST", "not": ["framework"]}`: "SOC2-CC7.2",
		`{"query": "logging", "status": "implemented", "not": ["status"]}`: "CIS-8.2 NIST-AU-2 NIST-AU-3 SOC2-CC7.2",
		`{"query": "logging", "framework": "SOC 2", "not": ["query"]}`:     "SOC2-CC6.1 SOC2-CC8.1",
	} {
		list := f.Do(Reviewer, "list_controls", filter).(controls.List)
		ids := tools.Convert(list.Controls, func(c rules.Control) string { return c.ID })
		Same(t, filter, strings.Join(ids, " "), want)
		Same(t, "total of "+filter, list.Total, len(ids))
	}
}

func TestUnknownFiltersAreRefused(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	for filter, want := range map[string]string{
		`{"framework": "PCI"}`:                     "The choices are CIS v8, NIST 800-53, SOC 2.",
		`{"framework": "NITS"}`:                    "NIST 800-53",
		`{"family": "CC9"}`:                        "CC6",
		`{"family": "1"}`:                          "There is no family “1”.",
		`{"owner": "Security"}`:                    "more than one owner",
		`{"owner": "Identiy"}`:                     "Identity",
		`{"query": "zebras", "status": "partial"}`: "No control is about “zebras”.",
		`{"not": ["status"]}`:                      "no such filter is given",
	} {
		_, refusal := f.Try(Reviewer, "list_controls", filter)
		if refusal == nil || !strings.Contains(refusal.Error(), want) {
			t.Errorf("%s: got %v, want %q", filter, refusal, want)
		}
	}
}

func TestListCards(t *testing.T) {
	t.Parallel()
	f := Sample(t)
	f.GoldenCall(Reviewer, "list_controls", `{"query": "logging", "status": "implemented", "not": ["status"]}`)
	f.GoldenCall(Reviewer, "list_controls", `{"framework": "nist", "limit": 2}`, "paged")
	f.GoldenCall(Reviewer, "list_controls", `{"family": "au", "owner": "identity"}`, "empty")
}
