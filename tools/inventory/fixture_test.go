package inventory_test

import (
	"encoding/json"
	"strings"
	"testing"

	"prodsec/config"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	. "prodsec/tools/toolstest"
)

// Imani owns the sample's Route Planner, PROD-010, which has nothing left but its sign-off.
// Grace owns Status Beacon, PROD-007, which is signed off.
var (
	carmen = Person("carmen", tools.Member)
	grace  = Person("grace", tools.Member)
	imani  = Person("imani", tools.Member)
)

const (
	flaw      = "CVE-2027-0001"
	oldLogger = "pkg:npm/logger@2.14.1"
)

func retire(f *Fixture, product string) {
	f.Do(Reviewer, "retire_product", `{"product_id": "`+product+`", "reason": "Shut down"}`)
}

func merge(f *Fixture, from, into string) {
	f.Do(Reviewer, "merge_products", `{"from": "`+from+`", "into": "`+into+`"}`)
}

// syncFlaw loads an advisory for oldLogger.
func syncFlaw(t *testing.T, f *Fixture) {
	t.Helper()
	from := scatest.Feeds(t, nil, scatest.Advisory(flaw, "logger", "2.17.1", scatest.Critical))
	syncer := sca.Syncer{DB: f.DB, Gate: f.Gate, Advisories: config.Advisories{From: from}}
	if _, err := syncer.Sync(f.As(Admin)); err != nil {
		t.Fatal(err)
	}
}

// shipOldLogger gives Status Beacon's live version an accepted SBOM with oldLogger.
func shipOldLogger(t *testing.T, f *Fixture) {
	t.Helper()
	const arguments = `{"product_id": "PROD-007", "evidence_type": "sbom", "scope": "web", "file_id": "FILE_ID"}`
	call := f.TryFile(grace, "submit_evidence", arguments, "bom.json", scatest.SBOM(oldLogger))
	change, err := tools.Value[evidence.Change](call)
	if err != nil {
		t.Fatal(err)
	}
	f.Do(Reviewer, "review_evidence", `{"evidence_id": "`+change.EvidenceID+`", "decision": "accept"}`)
}

// resultOf makes a call, and returns its result as JSON.
func resultOf(t *testing.T, f *Fixture, who tools.Caller, tool, arguments string) string {
	t.Helper()
	encoded, err := json.Marshal(f.Do(who, tool, arguments))
	if err != nil {
		t.Fatal(err)
	}
	return string(encoded)
}

func wantText(t *testing.T, got string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("%q is not in %s", text, got)
		}
	}
}
