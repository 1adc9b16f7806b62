package sca_test

import (
	"strings"
	"testing"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/tools"
	"prodsec/tools/evidence"
	"prodsec/tools/readiness"
	"prodsec/tools/sca/scatest"
	"prodsec/tools/scan"
	. "prodsec/tools/toolstest"
)

func TestOnlyAnAcceptedScanClearsAFinding(t *testing.T) {
	t.Parallel()
	f := synced(t)
	f.submit("PROD-001", oldLogger)
	f.checkFindings("an unreviewed SBOM adds its findings", "PROD-001", oneBlocking)
	f.submit("PROD-001", newLogger)
	f.checkFindings("and the next one, unreviewed, does not clear them", "PROD-001", oneBlocking)
	f.accept(f.submit("PROD-001", newLogger))
	f.checkFindings("until it is accepted", "PROD-001", "")
	f.accept(f.submit("PROD-001", oldLogger))
	if r := f.Readiness("PROD-001"); r.Verdict != readiness.Ready {
		t.Error("a finding bears on sign-off, not on READY")
	}

	upgraded := f.submit("PROD-001", newLogger)
	f.checkFindings("a fixed SBOM, unreviewed", "PROD-001", oneBlocking)
	list := f.list("PROD-001")
	Same(t, "newest SBOM", list.SBOM.EvidenceID, upgraded)
	Same(t, "earlier SBOMs", len(list.Earlier), 1)
	Same(t, "only in an earlier SBOM", list.Findings[0].OnlyInEarlier, true)

	const submitLink = `{"product_id": "PROD-001", "evidence_type": "sbom", "url": "https://example.com/bom"}`
	link := f.Do(Admin, "submit_evidence", submitLink).(evidence.Change)
	f.review(link.EvidenceID, "accept")
	f.checkFindings("an accepted link", "PROD-001", oneBlocking)
	f.review(upgraded, "accept")
	f.checkFindings("once it is accepted", "PROD-001", "")
	f.review(upgraded, "withdraw")
	f.checkFindings("and withdrawn", "PROD-001", oneBlocking)
}

func TestBlockingFindingStopsASignOff(t *testing.T) {
	t.Parallel()
	f := synced(t)
	f.accept(f.submit("PROD-010", oldLogger))
	f.LetNoComponentsStand("PROD-010")
	refusal := f.Refused(tools.Conflict, Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	Same(t, "reasons", refusal.Details, []string{oneBlocking})

	f.Do(Reviewer, "triage_vulnerability", `{"product_id": "PROD-010", "id": "CVE-2027-0001",
		"decision": "accepted", "until": "2027-01-10", "reason": "x"}`)
	f.Do(Reviewer, "sign_off_assessment", `{"assessment_id": "PROD-010"}`)
	f.Advance(7 * rules.Day)
	all := toJSON(t, f.Do(Member, "list_blockers", `{"limit": 100}`))
	if !strings.Contains(all, oneBlocking) || len(f.Readiness("PROD-010").SignOff.ChangedSince) == 0 {
		t.Error("an acceptance that lapses under a sign-off goes unseen")
	}
}

func TestPolicySaysWhatBlocks(t *testing.T) {
	t.Parallel()
	f := start(t)
	unrated := withoutSeverity(scatest.Advisory("CVE-2027-0004", "parser", "3.0.0", scatest.High))
	f.sync([]string{"CVE-2027-0002"}, critical, high, likely, unrated)
	f.submit("PROD-001", oldLogger, parser)
	for findings, want := range map[string]string{
		"{}":                          "3 blocking",
		"{block: []}":                 "",
		"{block: [known_exploited]}":  oneBlocking,
		"{block: [critical]}":         oneBlocking,
		"{block: [critical, High]}":   "3 blocking",
		"{block: [unrated]}":          oneBlocking,
		"{block: [unrated_with_fix]}": oneBlocking,
	} {
		f.withPolicy(findings)
		f.checkFindings(findings, "PROD-001", want)
	}

	order := tools.Convert(f.list("PROD-001").Findings, scan.Finding.ID)
	want := []string{"CVE-2027-0002", "CVE-2027-0003", "CVE-2027-0001", "CVE-2027-0004"}
	Same(t, "order by exploitation, EPSS and severity", order, want)
}

func TestRequiredScan(t *testing.T) {
	t.Parallel()
	f := start(t)
	unscanned := func(when, want string) {
		t.Helper()
		f.checkBlockers(when, "PROD-001", want, rules.BlockNotScanned)
	}
	unscanned("a link", "not submitted as a file (submit the file, or request a waiver)")
	id := f.submit("PROD-001", newLogger, "pkg:cargo/x@1.0.0", "pkg:npm/y", "")
	unscanned("a file that awaits review", "not submitted as a file; a newer one awaits review")
	f.review(id, "accept")
	unscanned("no advisories", "none of its components")
	f.sync(nil, critical)
	unscanned("after a sync", "1 of its 4 components could be assessed, and a whole ecosystem in it has no advisories")
	Same(t, "gaps", f.list("PROD-001").Gaps, []scan.Gap{
		{Reason: sbom.NoPURL, Count: 1, Examples: []string{"c3"}},
		{Reason: sbom.NoAdvisories, Ecosystem: "crates.io", Count: 1, Examples: []string{"x 1.0.0"}},
		{Reason: sbom.NoVersion, Count: 1, Examples: []string{"y"}},
	})
}

func TestFileThatIsNoSBOMLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	f := synced(t)
	_, err := f.trySubmit("PROD-002", rules.SBOMType, `{"name": "app"}`)
	checkError(t, err, "is not an SBOM")
	if list := f.list("PROD-002"); list.AssessmentID != "" || list.SBOM != nil {
		t.Errorf("%+v", list)
	}
}

func TestUnratedFindingBlocksOnlyIfItHasAFix(t *testing.T) {
	t.Parallel()
	f := start(t)
	unrated := func(cve, name string) string {
		return withoutSeverity(scatest.Advisory(cve, name, "9.0.0", scatest.High))
	}
	unfixed := strings.Replace(unrated("CVE-2027-0008", "parser"), `, {"fixed": "9.0.0"}`, "", 1)
	f.sync(nil, unrated("CVE-2027-0007", "logger"), unfixed)
	f.submit(planner, parser)
	f.checkFindings("with no fix", planner, "")
	f.submit(planner, parser, oldLogger)
	f.checkFindings("with a fix", planner, oneBlocking)
	f.withPolicy("{block: [known_exploited, critical]}")
	f.checkFindings("under a policy that does not name it", planner, "")
	f.withPolicy("{block: [unrated]}")
	f.checkFindings("under one that blocks on all", planner, "2 blocking")
}
