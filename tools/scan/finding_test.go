package scan

import (
	"testing"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

func TestAFindingThatBlocksInOneScanIsListedAsBlocking(t *testing.T) {
	policy, err := config.Config{}.Policy()
	if err != nil {
		t.Fatal(err)
	}
	c := &tools.Context{Tx: &store.Tx{}, Settings: tools.Settings{Policy: policy}}
	rated := func(scope string, severity rules.Severity) rules.Scan {
		found := rules.Finding{Package: rules.Package{Name: "logger"}, IDs: []string{"CVE-2027-0001"}}
		found.Severity = severity
		return rules.Scan{Scope: scope, Findings: []rules.Finding{found}}
	}
	web := rated("web", rules.Low)
	api := rated("api", rules.Critical)

	for _, scans := range [][]rules.Scan{{web, api}, {api, web}} {
		got := MergeFindings(c, scans, scans, nil)
		if len(got) != 1 || !got[0].Blocking || got[0].Severity != rules.Critical {
			t.Errorf("with %s first, got %+v", scans[0].Scope, got)
		}
	}
}
