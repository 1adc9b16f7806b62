package main

import (
	"fmt"
	"strings"
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/store/storetest"
	"prodsec/tools/sca/scatest"
)

// tripsPerCommand is what a command may spend on connecting, and on the work that does not grow with its file.
const tripsPerCommand = 0

// A bulkRun runs whole commands, each from a cold start, and counts their round trips to PostgreSQL.
type bulkRun struct {
	*Harness
	proxy *storetest.Proxy
}

func newBulkRun(t *testing.T) bulkRun {
	t.Helper()
	storetest.SkipUnlessPostgres(t)
	h := NewSample(t, "")
	return bulkRun{Harness: h, proxy: h.BehindProxy()}
}

// check allows a command one round trip for every 500 of its rows.
func (r bulkRun) check(rows int, args ...string) {
	r.TB.Helper()
	r.proxy.WantAtMost(r.TB, tripsPerCommand+rows/500, strings.Join(args, " "), func() { r.MustRun(args...) })
}

// repeatFor formats a text for each number from 0 up to n.
func repeatFor(n int, format string) []string {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = fmt.Sprintf(format, i)
	}
	return texts
}

func TestRoundTripsOfASyncAnSBOMAndACopy(t *testing.T) {
	const records = 10_000
	r := newBulkRun(t)
	advisories := make([]string, records)
	for i := range advisories {
		const vector = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:L/I:N/A:N"
		advisories[i] = scatest.Advisory(fmt.Sprint("CVE-2027-", 10_000+i), fmt.Sprint("package-", i), "2.0.0", vector)
	}
	feeds := scatest.Feeds(t, nil, advisories...)
	r.check(records, "advisories", "sync", "--from", feeds)

	r.WriteFile("sbom.json", scatest.SBOM(repeatFor(records, "pkg:npm/package-%d@1.0.0")...))
	r.check(records, "sbom", "add", "PROD-002", "sbom.json")
	r.check(2*records, "advisories", "sync", "--from", feeds, "--force") // it matches the SBOM again too
	r.check(0, "backup", "backup.db")

	empty := NewHarness(t, "")
	bulkRun{Harness: empty, proxy: empty.BehindProxy()}.check(records, "restore", r.Dir+"/backup.db")
}

func TestRoundTripsOfResults(t *testing.T) {
	const results = 10_000
	r := newBulkRun(t)
	for _, rule := range []string{"first", "first", "second"} { // new, unchanged, and then fixed and new
		result := `{"ruleId": "` + rule + `", "level": "error", "message": {"text": "Flaw %d"}, "locations": [
			{"physicalLocation": {"artifactLocation": {"uri": "f%[1]d.go"}, "region": {"startLine": 1}}}]}`
		r.WriteFile("r.sarif", `{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "scanner"}}, "results": [`+
			strings.Join(repeatFor(results, result), ",")+`]}]}`)
		r.check(results, "results", "add", "PROD-002", "r.sarif", "--service", "SAST")
	}
}

func TestRoundTripsOfFindingsAndControls(t *testing.T) {
	const rows = 2000
	r := newBulkRun(t)
	r.WriteFile("findings.csv", "Title,Severity\n"+strings.Join(repeatFor(rows, "Flaw %d,High"), "\n"))
	r.check(rows, "findings", "import", "PROD-002", "findings.csv", "--service", "SAST")

	for _, title := range []string{"Keep logs of", "Review the logs of"} {
		r.WriteFile("controls.csv", "ID,Title\n"+strings.Join(repeatFor(rows, "OUR-%d,"+title+" system %[1]d"), "\n"))
		r.check(rows, "controls", "import", "controls.csv")
	}
}
