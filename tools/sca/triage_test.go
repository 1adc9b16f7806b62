package sca_test

import (
	"testing"

	"prodsec/tools"
	. "prodsec/tools/toolstest"
)

func TestTriage(t *testing.T) {
	t.Parallel()
	f := synced(t)
	f.submit("PROD-001", oldLogger)
	call := func(rest string) string {
		return `{"product_id": "PROD-001", "id": "ghsa-cve-2027-0001", "reason": "x", ` + rest + `}`
	}
	for rest, code := range map[string]tools.Code{
		`"decision": "accepted"`:                           tools.Invalid,
		`"decision": "accepted", "until": "2028-01-01"`:    tools.Invalid,
		`"decision": "fixed", "until": "2027-02-01"`:       tools.Invalid,
		`"decision": "fixed", "component": "logger 1.0.0"`: tools.NotFound,
	} {
		f.Refused(code, Reviewer, "triage_vulnerability", call(rest))
	}

	seen := f.list("PROD-001").Token
	shown := call(`"decision": "not_affected", "component": "logger 2.14.1", "seen": "` + seen + `"`)
	f.Do(Reviewer, "triage_vulnerability", shown)
	f.checkFindings("not affected", "PROD-001", "")
	f.Refused(tools.Stale, Admin, "triage_vulnerability", shown)
	f.submit("PROD-003", oldLogger)
	f.checkFindings("another product", "PROD-003", oneBlocking)

	f.Do(Admin, "save_product", `{"product_id": "PROD-001", "version": "5"}`)
	if list := f.list("PROD-001"); list.SBOM.Version != "4.2" {
		t.Errorf("with no SBOM of its own yet: %+v", list.SBOM)
	}
	f.submit("PROD-001", oldLogger, parser)
	f.checkFindings("the next version", "PROD-001", "")
	f.submit("PROD-001", oldLogger, "pkg:npm/logger@2.15.0")
	f.checkFindings("another version of the component", "PROD-001", oneBlocking)
	f.Do(Reviewer, "triage_vulnerability", call(`"decision": "affected"`))
	f.checkFindings("undone", "PROD-001", "2 blocking")
}
