package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"prodsec/agent/modeltest"
	"prodsec/bot/slacktest"
	"prodsec/bot/terminal"
	"prodsec/cmd/bot/cli"
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
)

var (
	loggerFlaw = scatest.Advisory("CVE-2027-0001", "logger", "2.17.1", scatest.Critical)
	parserFlaw = scatest.Advisory("CVE-2027-0002", "parser", "3.0.0", scatest.High)
	flawedSBOM = scatest.SBOM("pkg:npm/logger@2.14.1", "pkg:npm/parser@1.0.0", "pkg:github/%3C!channel%3E/action@v4")
)

func scaOffice(t *testing.T, settings string) *office {
	t.Helper()
	o := newOffice(t, roles+settings)
	o.must("init", "--demo")
	o.must("advisories", "sync", "--from", scatest.Feeds(t, nil, loggerFlaw, parserFlaw))
	o.write("bom.json", flawedSBOM)
	return o
}

// publicData returns the folder of other people's SBOMs and advisories, and those SBOMs. They are not part of the project.
func publicData(tb testing.TB) (dir string, sboms []string) {
	tb.Helper()
	dir, _ = filepath.Abs(filepath.Join(root, "../shared/data"))
	all, _ := filepath.Glob(filepath.Join(dir, "sboms/*"))
	if sboms = slices.DeleteFunc(all, func(path string) bool { return strings.HasSuffix(path, ".expected.json") }); len(sboms) == 0 {
		tb.Skip("the real SBOMs are not in", dir)
	}
	return dir, sboms
}

func TestRealSBOMsGiveTheirExpectedFindings(t *testing.T) {
	t.Parallel()
	dir, sboms := publicData(t)
	o := newOffice(t, "")
	o.must("advisories", "sync", "--from", dir)
	type finding struct {
		rules.Package
		IDs []string
	}
	lines := func(all []finding) (sorted []string) {
		for _, f := range all {
			sorted = append(sorted, fmt.Sprint(f))
		}
		return slices.Sorted(slices.Values(sorted))
	}
	total := 0
	for _, path := range sboms {
		var (
			expected []finding
			got      struct{ Findings []finding }
		)
		text, _ := os.ReadFile(strings.NewReplacer(".cdx.json", "", ".cdx.xml", "", ".spdx.json", "", ".spdx", "").Replace(path) + ".expected.json")
		_, stdout, stderr := o.run("sbom", "scan", "--json", path)
		if json.Unmarshal(text, &expected) != nil || json.Unmarshal([]byte(stdout), &got) != nil {
			t.Fatal(path, stderr)
		}
		if diff := cmp.Diff(lines(expected), lines(got.Findings)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
		total += len(got.Findings)
	}
	want(t, "findings", total, 879)
}

func TestScanGatesAPipeline(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "")
	o.write("bad.json", flawedSBOM)
	o.write("good.json", scatest.SBOM("pkg:npm/parser@1.0.0"))
	o.write("other.json", "{}")
	scans := func(file string, status int, texts ...string) {
		t.Helper()
		if got, stdout, stderr := o.run("sbom", "scan", file); got != status || !hasAll(stdout+stderr, texts...) {
			t.Errorf("%s: status %d\n%s%s", file, got, stdout, stderr)
		}
	}
	scans("good.json", cli.ExitError, "NOT SCANNED", "advisories sync")
	o.must("advisories", "sync", "--from", scatest.Feeds(t, nil, loggerFlaw, parserFlaw))
	scans("good.json", cli.ExitOK, "1 known vulnerability", "fixed in 3.0.0", "npm 2 Jan 2027")
	o.Advance(9 * rules.Day)
	scans("bad.json", cli.ExitNegative, "1 blocking", "no advisories for github", "last synced 9 days ago")
	scans("other.json", cli.ExitError, "is not an SBOM")
	if err := os.Truncate(filepath.Join(o.dir, "other.json"), 200<<20+1); err != nil {
		t.Fatal(err)
	}
	scans("other.json", cli.ExitError, "limit of 200 MB")
}

func TestFromADroppedSBOMToItsTriage(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testFromADroppedSBOMToItsTriage)
}

func testFromADroppedSBOMToItsTriage(t *testing.T) {
	o := scaOffice(t, "")
	o.serve()
	o.Mention(alice, general, "", slacktest.WithFiles(o.AddFile(slacktest.File{Name: "build.cdx.json", Content: []byte(flawedSBOM)})))
	o.Click(alice, o.hears("Which evidence", "SBOM"), "Submit")
	scan := o.hears("2 known vulnerabilities", "CVE-2027-0001", "fixed in 2.17.1", "blocks sign-off", "Not assessed")
	want(t, "audience", scan.OnlyFor, alice)
	want(t, "live tokens", len(scan.Live()), 0)

	o.Mention(reviewer, general, "who ships logger below 2.17.1?")
	want(t, "audience", o.hears("1 product with logger below 2.17.1", "Alice Chen", "2.14.1", "not reviewed yet").OnlyFor, reviewer)
	o.Mention(member, general, "is cloudsync ready?")
	public := o.hears("1 blocking vulnerability")
	o.Click(member, public, "Show them")
	o.hears("Only an owner")

	o.Click(reviewer, public, "Show them")
	o.Click(reviewer, o.hears("Blocking sign-off", "CVE-2027-0001"), "Triage")
	decision := map[string]string{"Decision": "Accept the risk until a date", "Reason": "Behind the gateway"}
	want(t, "errors without a date", len(o.fill(reviewer, "CVE-2027-0001 in logger", decision)), 1)
	decision["Last day"] = o.daysAhead(10)
	o.submit(reviewer, "CVE-2027-0001 in logger", decision)
	o.hears("Triaged", "0 still blocking")
	o.tells(alice, "marked CVE-2027-0001 in logger 2.14.1 as accepted until")

	for text, heard := range map[string]string{
		"sbom cloudsync": "First to deal with", "vulnerabilities PROD-001": "Most urgent first", "component logger 3": "logger below 3", "cve-2027-0002": "in 1 product",
	} {
		o.Command(alice, general, "/prodsec", text)
		o.hears(heard)
	}
	for _, m := range o.settle() {
		if m.OnlyFor == "" && m.Channel == general && strings.Contains(m.Content(), "logger") {
			t.Error("in public:", m.Content())
		}
	}
}

func TestVEXIsAcceptedFromTheQueue(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testVEXIsAcceptedFromTheQueue)
}

func testVEXIsAcceptedFromTheQueue(t *testing.T) {
	o := scaOffice(t, "")
	o.must("sbom", "add", "PROD-001", "bom.json")
	o.must("call", "review_evidence", `{"evidence_id": "EVD-022", "decision": "accept"}`)
	o.serve()
	const vex = `{"@context": "https://openvex.dev/ns", "statements": [{"vulnerability": "CVE-2027-0001", "products": ["CloudSync Pro"], "status": "fixed"}]}`
	o.DirectMessage(alice, "VEX for PROD-001", slacktest.WithFiles(o.AddFile(slacktest.File{Name: "v.json", Content: []byte(vex)})))
	const effect = "would decide 1 finding, 1 of them blocking"
	o.hears("You submitted VEX", effect)
	o.Click(reviewer, o.tells(reviewer, effect), "Accept")
	o.hears("You decided 1 of the findings")
	want(t, "blocks", strings.Contains(o.must("readiness", "PROD-001"), "blocking"), false)
}

func TestScheduledSyncTellsTheOwnerInPrivate(t *testing.T) {
	t.Parallel()
	synctest.Test(t, testScheduledSyncTellsTheOwnerInPrivate)
}

func testScheduledSyncTellsTheOwnerInPrivate(t *testing.T) {
	feeds := scatest.Feeds(t, []string{"CVE-2027-0002"}, loggerFlaw, parserFlaw)
	o := scaOffice(t, "advisories: {schedule: '30 8 * * *', from: '"+feeds+"'}")
	o.must("sbom", "add", "PROD-001", "bom.json")
	o.serve()
	o.settle()
	o.Advance(31 * time.Minute)
	o.waitLog("advisories synced", 1)
	o.tells(alice, "a new blocking vulnerability", "CVE-2027-0002 in parser 1.0.0")
	want(t, "messages that name it", o.posted("CVE-2027-0002"), 1)
}

func TestOneQuestionNeedsBothServers(t *testing.T) {
	onlyOnSQLite(t)
	t.Parallel()
	o := scaOffice(t, "mcp_servers:\n  sca: {command: [prodsec, mcp, --server, sca], env: [PRODSEC_DB], read_tools: [find_component, get_product_info]}\n")
	o.must("sbom", "add", "PROD-002", "bom.json")
	o.env["PRODSEC_DB"] = filepath.Join(o.dir, "prodsec.db")
	const prose = "PROD-002 ships logger 2.14.1, and it is not ready."
	o.withModel(
		modeltest.Calls("sca__find_component", `{"name": "logger", "below_version": "2.17.1"}`),
		modeltest.Calls("check_assessment_readiness", `{"product_id": "PROD-002"}`), modeltest.Says(prose),
	)
	var answer terminal.Transcript
	err := json.Unmarshal([]byte(o.must("ask", "--json", "ponder whoever has that dodgy logger, and their prospects")), &answer)
	if err != nil || len(answer.Calls) != 2 || !hasAll(string(answer.Calls[0].Result), "IoT Gateway Hub", "2.14.1") || !hasAll(answer.Reply, hubVerdict, prose) {
		t.Error(answer.Reply, err)
	}
	status, _, _ := o.run("call", "sca__get_product_info", `{"product_id": "PROD-002"}`)
	want(t, "another set's tool on that server", status, cli.ExitError)
}

func TestQuestionsAboutPackages(t *testing.T) {
	t.Parallel()
	o := scaOffice(t, "")
	const find, get = "find_component ", "get_vulnerability "
	for question, want := range map[string]string{
		"which of our products are still using log4j-core older than 2.17.1": find + `{"below_version":"2.17.1","name":"log4j-core"}`,
		"component requests 2.32.0":                 find + `{"below_version":"2.32.0","name":"requests"}`,
		"who ships requests?":                       find + `{"name":"requests"}`,
		"who ships `log4j-core` <= 2.17.0":          find + `{"name":"log4j-core"}`,
		"which products have log4j-core?":           find + `{"name":"log4j-core"}`,
		"who ships lodash or log4j-core?":           find + `{"name":"lodash"}` + find + `{"name":"log4j-core"}`,
		"does Ledger Core use lodash?":              find + `{"name":"lodash","product_id":"PROD-005"}`,
		"is Ledger Core affected by CVE-2027-0001?": get + `{"id":"CVE-2027-0001","product_id":"PROD-005"}`,

		"can we ship CloudSync?": "", "is it ok to ship PROD-002?": "", "can we ship PayFlow before 2027?": "", "are we shipping tomorrow?": "",
		"how do I use prodsec?": "", "who uses AWS?": "", "who ships CloudSync?": "", "who does not use lodash?": "", "does PayFlow have a threat-model?": "",
		"what are the pen test findings for CloudSync Pro?": "",
	} {
		var answer terminal.Transcript
		_, stdout, _ := o.run("ask", "--json", question)
		if err := json.Unmarshal([]byte(stdout), &answer); err != nil {
			t.Fatal(question, err)
		}
		got := ""
		for _, call := range answer.Calls {
			if slices.ContainsFunc(sca.Tools(), func(tool tools.Definition) bool { return tool.Name == call.Tool }) {
				got += call.Tool + " " + strings.Join(strings.Fields(string(call.Arguments)), "")
			}
		}
		if got != want {
			t.Errorf("%s: got %s", question, got)
		}
	}
}
