package findings_test

import (
	"archive/zip"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules/sarif/sariftest"
	"prodsec/tools/findings"
)

const leakedPassword = "swordfish"

var leakyReport = sariftest.Report(
	sariftest.Result{
		Rule:    "B105",
		Code:    `login = "` + leakedPassword + `" # only in the file`,
		Message: "Possible hardcoded password: '" + leakedPassword + "'",
	},
	sariftest.Result{Code: `run("` + leakedPassword + `")`, Message: "A shell runs " + leakedPassword},
)

// wantReportNotKept looks through the whole database, with its queue and audit log, and through the server's log.
func wantReportNotKept(t *testing.T, h *Harness) {
	t.Helper()
	sum := sha256.Sum256([]byte(leakyReport))
	kept := h.DBBytes() + h.Log.String()
	for _, text := range []string{leakedPassword, "only in the file", hex.EncodeToString(sum[:])} {
		Want(t, "whether "+text+" is kept", strings.Contains(kept, text), false)
	}
	for _, record := range h.AuditRecords("add_results") {
		Want(t, "the audited arguments", record.Arguments, `"withheld"`)
	}
}

func zipOf(t *testing.T, report string) string {
	t.Helper()
	var packed strings.Builder
	archive := zip.NewWriter(&packed)
	member, err := archive.Create("out.json")
	if err != nil {
		t.Fatal(err)
	}
	_, err = member.Write([]byte(report))
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	return packed.String()
}

func TestResultsAddCommand(t *testing.T) {
	t.Parallel()
	h := NewSample(t, "")
	h.WriteFile("scan.sarif", leakyReport)
	var counts findings.Counts
	printed := h.MustRun("results", "add", "PROD-002", "sast", "scan.sarif", "--scope", "api", "--json")
	if err := json.Unmarshal([]byte(printed), &counts); err != nil {
		t.Fatal(err)
	}
	Want(t, "counts", counts, findings.Counts{New: 2, Open: 2})

	history := h.History("PROD-002")
	h.WriteFile("cut.sarif", leakyReport[:len(leakyReport)-2])
	h.WriteFile("notes.txt", "Nothing was found.")
	h.WriteFile("scans.zip", zipOf(t, leakyReport))
	h.WriteFile("scans.xz", "\xfd7zXZ\x00")
	for cause, args := range map[string][]string{
		"is cut short":          {"results", "add", "PROD-002", "SAST", "cut.sarif"},
		"is not a SARIF report": {"results", "add", "PROD-002", "SAST", "notes.txt"},
		"There is no service":   {"results", "add", "PROD-002", "SASTT", "scan.sarif"},
		"never kept":            {"evidence", "add", "PROD-002", "threat_model", "scan.sarif"},
		"can hold secrets":      {"evidence", "add", "PROD-002", "threat_model", "cut.sarif"},
		"packed with xz":        {"evidence", "add", "PROD-002", "threat_model", "scans.xz"},
		"That archive holds":    {"evidence", "add", "PROD-002", "threat_model", "scans.zip"},
	} {
		status, _, stderr := h.Run(args...)
		Want(t, "the status", status, 2)
		WantText(t, "the refusal", stderr, cause)
	}
	Want(t, "the history", h.History("PROD-002"), history)
	wantReportNotKept(t, h)
}

func TestReportsDroppedInSlack(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)

	h.DirectMessage(Bob, "SAST results for PROD-002, scope api", h.Upload("out.txt.sarif", leakyReport))
	h.Expect("SAST results", "scan (api)", "2 new")

	h.Mention(Bob, General, "", h.Upload("results.json", leakyReport))
	offer := h.ExpectPrivate(Bob, "results.json is a scanner's report")
	h.Click(Bob, offer, "DAST")
	h.ExpectPrivate(Bob, "DAST results", "2 new")

	h.DirectMessage(Bob, "SAST results for No Such Thing", h.Upload("scan.sarif", leakyReport))
	h.Click(Bob, h.Expect("Which product and service"), "Choose…")
	h.SubmitForm(Bob, "Scope", Fields{"Product": "PROD-002", "Service": "SCA"})
	h.Expect("SCA results", "2 new")

	h.DirectMessage(Bob, "threat model for PROD-002", h.Upload("threats.json", leakyReport))
	h.Expect("never kept as evidence")
	h.DirectMessage(Member, "SAST for PROD-002", h.Upload("scan.sarif", leakyReport))
	h.Expect("Only an owner")

	diagram := h.AddFile(slacktest.File{Name: "diagram.json", Content: []byte(`{"nodes": []}`)})
	report := h.AddFile(slacktest.File{Name: "scan.sarif", Content: []byte(leakyReport)})
	h.DirectMessage(Bob, "", slacktest.WithFiles(diagram, report))
	h.Expect("scan.sarif is a scanner's report", "Which evidence is diagram.json?")

	h.Command(Bob, General, "/prodsec", "results")
	h.SubmitForm(Bob, "Report", Fields{"Product": "PROD-002", "Service": "SCA", "Report": report.ID})
	h.Expect("SCA results", "2 unchanged")
	wantReportNotKept(t, h)
}

func TestAFirstScanIsOneMessage(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	h.WriteFile("scan.sarif", sariftest.Report(sariftest.Many(5000)...))
	h.MustRun("results", "add", "PROD-002", "SAST", "scan.sarif")
	h.ExpectNotice(Bob, "5,000 new")
	h.MustRun("results", "add", "PROD-002", "SAST", "scan.sarif")
	h.Drain()
	Want(t, "messages", h.CountPosts("SAST results"), 1)
}

func TestFindingsReachOnlyOwnersAndReviewers(t *testing.T) {
	t.Parallel()
	h := ServeSample(t, Roles)
	const marker = "restricted-text"
	var runs []string
	for i := range 40 {
		result := sariftest.Result{Rule: marker, Path: marker, Message: marker}
		runs = append(runs, sariftest.Run("scan"+strconv.Itoa(i), "", result))
	}
	h.WriteFile("scan.sarif", sariftest.Log(runs...))
	h.MustRun("results", "add", "PROD-002", "SAST", "scan.sarif")
	h.ExpectNotice(Bob, "SAST results")
	h.Drain()
	Want(t, "messages for 40 runs", h.CountPosts("SAST results"), 1)

	for _, user := range []string{Bob, Reviewer, Member} {
		for _, text := range []string{"findings", "findings FND-001", "review PROD-002"} {
			h.Command(user, General, "/prodsec", text)
		}
		h.Command(user, General, "/readiness", "PROD-002")
		h.Command(user, General, "/blockers", "")
		h.Mention(user, General, "FND-001")
	}
	h.Drain()
	readers := map[string]bool{}
	for _, message := range h.Settle() {
		if strings.Contains(string(message.Raw), marker) {
			readers[message.OnlyFor] = true
		}
	}
	Want(t, "who was shown a finding", fmt.Sprint(readers), fmt.Sprint(map[string]bool{Bob: true, Reviewer: true}))
	WantNoText(t, "the digest", h.MustRun("digest"), marker)
}
