package sca_test

import (
	"fmt"
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card/cardtest"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
	"prodsec/tools/scan"
	. "prodsec/tools/toolstest"
)

// loggerVEX says that the critical advisory does not affect PROD-001.
const loggerVEX = `{"@context": "https://openvex.dev/ns/v0.2.0", "statements": [{
	"vulnerability": {"name": "CVE-2027-0001"}, "products": [{"@id": "pkg:generic/cloudsync-pro"}],
	"status": "not_affected", "impact_statement": "Never loaded"}]}`

// goldenFile makes a call that comes with a file, and compares its card with a golden file.
func (f fixture) goldenFile(tool, arguments, content, variant string) {
	f.t.Helper()
	call := f.TryFile(untrustedAdmin(), tool, arguments, "file.json", content)
	if call.Refusal != nil {
		f.t.Fatal(call.Refusal)
	}
	f.Golden(tool+"."+variant, call.Card(f.Layout()))
}

func TestSummaryCard(t *testing.T) {
	t.Parallel()
	f := start(t)
	golden := func(product, variant string) {
		t.Helper()
		f.GoldenCall(Reviewer, "get_sbom_summary", `{"product_id": "`+product+`"}`, variant)
	}

	golden("PROD-001", "no_sbom")
	f.accept(f.submit("PROD-001", oldLogger, parser, "", "pkg:npm/x"))
	golden("PROD-001", "no_advisories")

	f.sync([]string{"CVE-2027-0002"}, critical, high, likely)
	golden("PROD-001", "blocking")
	f.submit("PROD-001", newLogger, parser)
	golden("PROD-001", "earlier_sbom")

	f.submit("PROD-002", newLogger)
	golden("PROD-002", "clean")
	f.submit("PROD-004", newLogger, "pkg:npm/a@1.0.0", "pkg:cargo/x@1.0.0", "pkg:pypi/x@1.0.0")
	golden("PROD-004", "partly_assessed")
	f.Advance(8 * rules.Day)
	golden("PROD-002", "old_advisories")
}

func TestSummaryCardOfSeveralScopes(t *testing.T) {
	t.Parallel()
	f := withRequiredSBOM(t)
	f.accept(f.submitBuild("backend@1", oldLogger))
	f.submitBuild("frontend@1", oldLogger, "")
	f.GoldenCall(Reviewer, "get_sbom_summary", `{"product_id": "PROD-010"}`, "scopes")
	f.GoldenCall(Reviewer, "get_vulnerability", `{"id": "CVE-2027-0001"}`, "scopes")
	f.GoldenCall(Reviewer, "find_component", `{"name": "logger"}`, "scopes")

	for i := range 10 {
		f.submitBuild(fmt.Sprint("worker", i, "@1"), newLogger)
	}
	f.GoldenCall(Reviewer, "get_sbom_summary", `{"product_id": "PROD-010"}`, "many_scopes")
}

func TestCardsOfASignedOffVersion(t *testing.T) {
	t.Parallel()
	f := withNextVersion(t)
	f.sync(nil, critical, routerFlaw)
	f.GoldenCall(Reviewer, "get_sbom_summary", `{"product_id": "PROD-010"}`, "signed_off")

	f.submitBuild("app@7", "pkg:npm/router@2.0.0")
	f.GoldenCall(Reviewer, "list_vulnerabilities", `{"product_id": "PROD-010"}`, "after_sign_off")
	f.GoldenCall(Reviewer, "get_vulnerability", `{"id": "CVE-2027-0009"}`, "signed_off")
}

func TestListAndTriageCards(t *testing.T) {
	t.Parallel()
	f := synced(t)
	f.accept(f.submit("PROD-001", oldLogger, parser))
	list := func(who tools.Caller, more, variant string) {
		t.Helper()
		f.GoldenCall(who, "list_vulnerabilities", `{"product_id": "PROD-001"`+more+`}`, variant)
	}

	list(Alice, "", "owner")
	list(Reviewer, "", "reviewer")
	list(Alice, `, "limit": 1, "offset": 1`, "second_page")
	list(Alice, `, "only": "blocking"`, "blocking")
	if _, err := f.trySubmit("PROD-001", rules.VEXType, loggerVEX); err != nil {
		t.Fatal(err)
	}
	list(Alice, `, "only": "proposed"`, "proposed")

	form := tools.FormRequest{Form: "triage", About: []string{"PROD-001"}, Topic: "CVE-2027-0001 in logger 2.14.1"}
	f.GoldenForm(Reviewer, form)
	f.GoldenCall(Reviewer, "triage_vulnerability", `{"product_id": "PROD-001", "id": "CVE-2027-0002",
		"decision": "not_affected", "reason": "It parses no input of users"}`, "still_blocked")
	f.GoldenCall(Reviewer, "triage_vulnerability", `{"product_id": "PROD-001", "id": "CVE-2027-0001",
		"decision": "accepted", "until": "2027-02-01", "reason": "The upgrade is in the next sprint"}`)
	list(Alice, `, "only": "cleared"`, "cleared")
	f.GoldenCall(Reviewer, "get_vulnerability", `{"id": "CVE-2027-0001"}`, "triaged")
}

func TestComponentCard(t *testing.T) {
	t.Parallel()
	f := start(t)
	golden := func(who tools.Caller, arguments, variant string) {
		t.Helper()
		f.GoldenCall(who, "find_component", arguments, variant)
	}

	golden(Alice, `{"name": "logger"}`, "no_sbom")
	f.submit("PROD-001", oldLogger)
	f.submit("PROD-002", newLogger)
	many := []string{"pkg:npm/logger"}
	for i := range 6 {
		many = append(many, fmt.Sprint("pkg:npm/logger@1.0.", i))
	}
	f.submit("PROD-003", many...)

	golden(Reviewer, `{"name": "logger", "below_version": "2.17.1"}`, "below")
	golden(Reviewer, `{"name": "logger", "limit": 1}`, "first_page")
	golden(Reviewer, `{"name": "log"}`, "similar")
	golden(Reviewer, `{"name": "logger", "product_id": "PROD-001"}`, "one_product")
	golden(Reviewer, `{"name": "logger", "product_id": "PROD-004"}`, "one_product_no_sbom")
	golden(Alice, `{"name": "logger"}`, "owner")
}

func TestVulnerabilityCard(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.sync([]string{"CVE-2027-0001"}, critical, likely)
	f.GoldenCall(Alice, "get_vulnerability", `{"id": "CVE-2027-0003"}`, "no_sbom")

	f.accept(f.submit("PROD-001", oldLogger))
	f.submit("PROD-001", newLogger)
	f.submit("PROD-002", oldLogger)
	f.GoldenCall(Reviewer, "get_vulnerability", `{"id": "CVE-2027-0001"}`)
}

func TestScanCard(t *testing.T) {
	t.Parallel()
	f := start(t)
	const arguments = `{"file_id": "FILE_ID"}`
	f.goldenFile("scan_sbom", arguments, scatest.SBOM(oldLogger), "no_advisories")

	unfixed := strings.Replace(high, `, {"fixed": "3.0.0"}`, "", 1)
	erratum := scatest.Erratum("ALSA-1", "Critical", "AlmaLinux:9", "fern", "2-1", "CVE-2027-0011", "CVE-2027-0012")
	dir := scatest.Feeds(t, nil, critical, unfixed, "{")
	scatest.Write(t, dir, "AlmaLinux/all.zip", scatest.Zip(t, erratum))
	mirror := scatest.NewMirror(t, dir)
	mirror.Refuse(kevFile)
	f.fetch(f.syncer(mirror.URL), "npm", "AlmaLinux")

	content := excludeFirst(scatest.SBOM(oldLogger, parser, "pkg:rpm/almalinux/fern@1-1?distro=almalinux-9", ""))
	call := f.TryFile(Member, "scan_sbom", arguments, "file.json", content)
	result, err := tools.Value[sca.FileScan](call)
	if err != nil {
		t.Fatal(err)
	}
	for i, fault := range result.FeedFaults { // the mirror's port varies
		result.FeedFaults[i].Cause = strings.ReplaceAll(fault.Cause, mirror.URL, "https://mirror.example.com")
	}
	f.Golden("scan_sbom.failing_feed", sca.FileScanCard(f.Layout(), result))
}

func TestSubmittedCardsOfSBOMAndVEX(t *testing.T) {
	t.Parallel()
	f := synced(t)
	const (
		asSBOM = `{"product_id": "PROD-001", "evidence_type": "sbom", "file_id": "FILE_ID"}`
		asVEX  = `{"product_id": "PROD-001", "evidence_type": "vex", "file_id": "FILE_ID"}`
	)

	f.goldenFile("submit_evidence", asSBOM, sbomOf("backend@1", oldLogger, parser), "sbom")
	f.goldenFile("submit_evidence", asVEX, loggerVEX, "vex")
	f.review(f.list("PROD-001").SBOM.EvidenceID, "accept")
	f.goldenFile("submit_evidence", asSBOM, sbomOf("backend@2", newLogger, parser), "next_sbom")
}

func TestSyncCards(t *testing.T) {
	t.Parallel()
	f := start(t)
	golden := func(variant string, result sca.Synced) {
		t.Helper()
		f.Golden("sync."+variant, sca.SyncedCard(f.Layout(), result))
	}

	f.submit("PROD-001", oldLogger)
	s := f.syncer("")
	s.Given = scatest.Feeds(t, nil, critical, high, "{")
	golden("loaded", f.checkSync(s, "npm KEV EPSS"))
	golden("unchanged", f.sync(nil, critical, high, "{"))

	faults := []store.FeedFault{
		{Feed: "npm", Cause: "https://mirror.example.com/npm/all.zip: the server answered 403 Forbidden"},
		{Feed: sbom.EPSS, Cause: "the server sent nothing for 30s"},
	}
	golden("partly", sca.Synced{Loaded: scan.Feeds{f.feed(sbom.KEV)}, Absent: []string{"Go"}, Failed: faults})
	golden("failed", sca.Synced{Failed: faults})
	f.Golden("failing_feeds", sca.FailingFeedsCard(f.Layout(), faults))
}

func TestASearchsButtonsKeepItsProduct(t *testing.T) {
	t.Parallel()
	f := start(t)
	f.submit("PROD-001", oldLogger)
	call, _ := f.Try(Reviewer, "find_component", `{"name": "logg", "product_id": "PROD-001"}`)
	buttons := cardtest.Buttons(call.Card(f.Layout()))
	if len(buttons) != 1 {
		t.Fatalf("got the buttons %v, want one for the similar name", buttons)
	}
	Same(t, "its arguments", buttons[0].Intent.Calls[0].Strings(), map[string]string{
		"name":       "logger",
		"product_id": "PROD-001",
	})
}
