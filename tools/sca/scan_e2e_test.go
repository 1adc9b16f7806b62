package sca_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"prodsec/bot/terminal"
	"prodsec/cmd/bot/cli"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
)

// A scannedFinding is the part of a finding that the files of expected findings have.
type scannedFinding struct {
	rules.Package
	IDs []string
}

func TestRealSBOMsGiveTheirExpectedFindings(t *testing.T) {
	t.Parallel()
	dir, sboms := PublicData(t)
	h := NewHarness(t, "")
	h.MustRun("advisories", "sync", "--from", dir)
	withoutFormat := strings.NewReplacer(".cdx.json", "", ".cdx.xml", "", ".spdx.json", "", ".spdx", "")
	byText := cmpopts.SortSlices(func(a, b scannedFinding) bool { return fmt.Sprint(a) < fmt.Sprint(b) })

	total := 0
	for _, path := range sboms {
		expected := Decode[[]scannedFinding](t, ReadFile(t, withoutFormat.Replace(path)+".expected.json"))
		_, stdout, _ := h.Run("sbom", "scan", "--json", path)
		got := Decode[struct{ Findings []scannedFinding }](t, stdout).Findings
		if diff := cmp.Diff(expected, got, byText, cmpopts.EquateEmpty()); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
		total += len(got)
	}
	Want(t, "findings", total, 879)
}

func TestScanGatesAPipeline(t *testing.T) {
	t.Parallel()
	h := NewHarness(t, "")
	h.WriteFile("bad.json", FlawedSBOM)
	h.WriteFile("good.json", scatest.SBOM("pkg:npm/parser@1.0.0"))
	h.WriteFile("other.json", "{}")
	scans := func(file string, status int, texts ...string) {
		t.Helper()
		got, stdout, stderr := h.Run("sbom", "scan", file)
		Want(t, file, got, status)
		WantText(t, file, stdout+stderr, texts...)
	}

	scans("good.json", cli.ExitError, "NOT SCANNED", "advisories sync")
	h.MustRun("advisories", "sync", "--from", scatest.Feeds(t, nil, LoggerFlaw, ParserFlaw))
	scans("good.json", cli.ExitOK, "1 known vulnerability", "fixed in 3.0.0", "npm 2 Jan 2027")
	h.Advance(9 * rules.Day)
	scans("bad.json", cli.ExitNegative, "1 blocking", "no advisories for github", "last synced 9 days ago")

	scans("other.json", cli.ExitError, "is not an SBOM")
	if err := os.Truncate(filepath.Join(h.Dir, "other.json"), 200<<20+1); err != nil {
		t.Fatal(err)
	}
	scans("other.json", cli.ExitError, "limit of 200 MB")
}

func TestQuestionsAboutPackages(t *testing.T) {
	t.Parallel()
	h := NewSampleWithAdvisories(t, "")
	find := func(arguments string) string { return "find_component " + arguments }
	for _, c := range []struct{ question, calls string }{
		{
			"which of our products are still using log4j-core older than 2.17.1",
			find(`{"below_version":"2.17.1","name":"log4j-core"}`),
		},
		{"component requests 2.32.0", find(`{"below_version":"2.32.0","name":"requests"}`)},
		{"who ships requests?", find(`{"name":"requests"}`)},
		{"who ships `log4j-core` <= 2.17.0", find(`{"name":"log4j-core"}`)},
		{"which products have log4j-core?", find(`{"name":"log4j-core"}`)},
		{"who ships lodash or log4j-core?", find(`{"name":"lodash"}`) + find(`{"name":"log4j-core"}`)},
		{"does Ledger Core use lodash?", find(`{"name":"lodash","product_id":"PROD-005"}`)},
		{
			"is Ledger Core affected by CVE-2027-0001?",
			`get_vulnerability {"id":"CVE-2027-0001","product_id":"PROD-005"}`,
		},
	} {
		Want(t, c.question, scaCallsFor(h, c.question), c.calls)
	}

	for _, question := range []string{
		"can we ship CloudSync?",
		"is it ok to ship PROD-002?",
		"can we ship PayFlow before 2027?",
		"are we shipping tomorrow?",
		"how do I use prodsec?",
		"who uses AWS?",
		"who ships CloudSync?",
		"who does not use lodash?",
		"does PayFlow have a threat-model?",
		"what are the pen test findings for CloudSync Pro?",
	} {
		Want(t, question, scaCallsFor(h, question), "")
	}
}

// scaCallsFor asks a question, and returns the calls of this subject's tools that it led to.
func scaCallsFor(h *Harness, question string) string {
	h.TB.Helper()
	_, stdout, _ := h.Run("ask", "--json", question)
	calls := ""
	for _, call := range Decode[terminal.Transcript](h.TB, stdout).Calls {
		isOurs := slices.ContainsFunc(sca.Tools(), func(tool tools.Definition) bool { return tool.Name == call.Tool })
		if isOurs {
			compact := strings.Join(strings.Fields(string(call.Arguments)), "")
			calls += call.Tool + " " + compact
		}
	}
	return calls
}

func TestAnErratumNamesItsExploitedCVE(t *testing.T) {
	t.Parallel()
	cves := []string{"CVE-2027-0101", "CVE-2027-0102", "CVE-2027-0103", "CVE-2027-0104"}
	feeds := scatest.Feeds(t, cves[3:], LoggerFlaw)
	erratum := scatest.Erratum("ALSA-2027:1", "Low", "AlmaLinux:9", "kelp", "2-1.el9", cves...)
	scatest.Write(t, feeds, "AlmaLinux/all.zip", scatest.Zip(t, erratum))

	h := NewSample(t, fmt.Sprintf("advisories: {from: %q}\n", feeds))
	h.WriteFile("bom.json", scatest.SBOM("pkg:rpm/alma/kelp@1-1.el9"))
	out := h.MustRun("sbom", "add", "PROD-002", "bom.json")
	WantText(t, "the scan", out, "known to be exploited", "Covers CVE-2027-0104", "and 1 more")

	const decision = `{"product_id": "PROD-002", "id": "CVE-2027-0104", "decision": "fixed", "reason": "x"}`
	WantText(t, "a decision on one of its CVEs", h.MustFail("call", "triage_vulnerability", decision), "ALSA-2027:1")
}
