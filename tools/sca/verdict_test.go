package sca_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/readiness"
	. "prodsec/tools/toolstest"
)

const one = "1 blocking vulnerability"

func TestOnlyAnAcceptedScanClearsAFinding(t *testing.T) {
	f := synced(t)
	f.submit("PROD-001", oldLogger)
	f.blocks("an unreviewed SBOM adds its findings", "PROD-001", one)
	f.submit("PROD-001", newLogger)
	f.blocks("and the next one, unreviewed, does not clear them", "PROD-001", one)
	f.review(f.submit("PROD-001", newLogger), "accept")
	f.blocks("until it is accepted", "PROD-001", "")
	f.review(f.submit("PROD-001", oldLogger), "accept")
	if r := f.Readiness("PROD-001"); r.Verdict != readiness.Ready {
		t.Error("a finding bears on sign-off, not on READY")
	}

	mended := f.submit("PROD-001", newLogger)
	f.blocks("a mended SBOM, unreviewed", "PROD-001", one)
	if list := f.list("PROD-001"); list.SBOM.EvidenceID != mended || len(list.Earlier) != 1 || !list.Findings[0].OnlyInEarlier {
		t.Errorf("%+v", list)
	}
	link := f.Do(Admin, "submit_evidence", `{"product_id": "PROD-001", "evidence_type": "sbom", "url": "https://example.com/bom"}`).(evidence.Change)
	f.review(link.EvidenceID, "accept")
	f.blocks("an accepted link", "PROD-001", one)
	f.review(mended, "accept")
	f.blocks("once it is accepted", "PROD-001", "")
	f.review(mended, "withdraw")
	f.blocks("and withdrawn", "PROD-001", one)
}

func TestBlockingFindingStopsASignOff(t *testing.T) {
	f := synced(t)
	f.review(f.submit("PROD-010", oldLogger), "accept")
	refusal := f.Refused(tools.Conflict, Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	if fmt.Sprint(refusal.Details) != "["+one+"]" {
		t.Error(refusal)
	}
	f.Do(Reviewer, "triage_vulnerability", `{"product_id": "PROD-010", "id": "CVE-2027-0001", "decision": "accepted", "until": "2027-01-10", "reason": "x"}`)
	f.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	f.Advance(7 * rules.Day)
	all, _ := json.Marshal(f.Do(Member, "list_blockers", `{"limit": 100}`))
	if !strings.Contains(string(all), one) || len(f.Readiness("PROD-010").SignOff.ChangedSince) == 0 {
		t.Error("an acceptance that lapses under a sign-off goes unseen")
	}
}

func TestPolicySaysWhatBlocks(t *testing.T) {
	f := start(t)
	f.sync([]string{"CVE-2027-0002"}, critical, high, likely, strings.ReplaceAll(strings.Replace(likely, "CVSS:3.1", "?", 1), "0003", "0004"))
	f.submit("PROD-001", oldLogger, parser)
	for findings, want := range map[string]string{
		"{}": "3 blocking", "{block: []}": "", "{block: [known_exploited]}": one, "{block: [critical]}": one,
		"{block: [critical, High]}": "3 blocking", "{block: [unrated]}": one, "{block: [unrated_with_fix]}": one,
	} {
		f.withPolicy(findings)
		f.blocks(findings, "PROD-001", want)
	}
	var order []string
	for _, found := range f.list("PROD-001").Findings {
		order = append(order, found.ID()[9:])
	}
	if got := strings.Join(order, " "); got != "0002 0003 0001 0004" {
		t.Error("not by exploitation, EPSS and severity:", got)
	}
}

func TestRequiredScan(t *testing.T) {
	f := start(t)
	unscanned := func(when, want string) {
		t.Helper()
		f.blocksBy(when, "PROD-001", want, rules.BlockNotScanned)
	}
	unscanned("a link", "not submitted as a file (submit the file, or request a waiver)")
	id := f.submit("PROD-001", newLogger, "pkg:cargo/x@1.0.0", "pkg:npm/y", "")
	unscanned("a file that awaits review", "not submitted as a file; a newer one awaits review")
	f.review(id, "accept")
	unscanned("no advisories", "none of its components")
	f.sync(nil, critical)
	unscanned("after a sync", "1 of its 4 components could be assessed, and a whole ecosystem in it has no advisories")
	if gaps := fmt.Sprint(f.list("PROD-001").Gaps); gaps != "[{no package URL  1 [c3]} {no advisories for its ecosystem crates.io 1 [x 1.0.0]} {no usable version  1 [y]}]" {
		t.Error(gaps)
	}
}

func TestTriage(t *testing.T) {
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
	shown := call(`"decision": "not_affected", "component": "logger 2.14.1", "seen": "` + f.list("PROD-001").Token + `"`)
	f.Do(Reviewer, "triage_vulnerability", shown)
	f.blocks("not affected", "PROD-001", "")
	f.Refused(tools.Stale, Admin, "triage_vulnerability", shown)
	f.submit("PROD-003", oldLogger)
	f.blocks("another product", "PROD-003", one)

	f.Do(Admin, "save_product", `{"product_id": "PROD-001", "version": "5"}`)
	if list := f.list("PROD-001"); list.SBOM.Version != "4.2" {
		t.Errorf("with no SBOM of its own yet: %+v", list.SBOM)
	}
	f.submit("PROD-001", oldLogger, parser)
	f.blocks("the next version", "PROD-001", "")
	f.submit("PROD-001", oldLogger, "pkg:npm/logger@2.15.0")
	f.blocks("another version of the component", "PROD-001", one)
	f.Do(Reviewer, "triage_vulnerability", call(`"decision": "affected"`))
	f.blocks("undone", "PROD-001", "2 blocking")
}

func TestVEXCountsOnlyWhileItIsAccepted(t *testing.T) {
	f := synced(t)
	f.review(f.submit("PROD-001", oldLogger, parser), "accept")
	const vex = `{"@context": "https://openvex.dev/ns/v0.2.0", "statements": [
		{"vulnerability": {"name": "CVE-2027-0001"}, "products": [{"@id": "pkg:generic/cloudsync-pro"}], "status": "not_affected", "impact_statement": "Never loaded"},
		{"vulnerability": {"name": "CVE-2027-0002"}, "products": [{"@id": "pkg:generic/another"}], "status": "fixed"}]}`
	if _, err := f.trySubmit("PROD-001", rules.SBOMType, vex); err == nil || !strings.Contains(err.Error(), "as vex evidence") {
		t.Error("as an SBOM:", err)
	}
	change, err := f.trySubmit("PROD-001", rules.VEXType, vex)
	if err != nil || change.Decides.Total != 1 || change.Decides.Blocking != 1 {
		t.Fatal(change.Decides, err)
	}
	f.blocks("submitted", "PROD-001", one)
	if len(f.review(change.EvidenceID, "accept").Report.Blockers) > 0 {
		t.Error("accepting it cleared nothing")
	}
	if list := f.list("PROD-001"); list.Counts.Open != 2 || list.Findings[2].Triage.Decided.Reason != "Never loaded" || !list.Findings[2].Triage.Decided.By.Is(Reviewer.Person) {
		t.Errorf("%+v", list.Findings)
	}
	f.review(change.EvidenceID, "withdraw")
	f.blocks("withdrawn", "PROD-001", one)
}

func TestFileThatIsNoSBOMLeavesNothingBehind(t *testing.T) {
	f := synced(t)
	if _, err := f.trySubmit("PROD-002", rules.SBOMType, `{"name": "app"}`); err == nil || !strings.Contains(err.Error(), "is not an SBOM") {
		t.Error(err)
	}
	if list := f.list("PROD-002"); list.AssessmentID != "" || list.SBOM != nil {
		t.Errorf("%+v", list)
	}
}
