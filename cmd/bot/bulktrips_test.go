package main

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "prodsec/cmd/bot/clitest"
	"prodsec/store/storetest"
	"prodsec/tools/sca/scatest"
)

// A tripLog has the round trips to PostgreSQL of whole commands, each from a cold start, by a name for the command.
type tripLog struct {
	*Harness
	proxy  *storetest.Proxy
	counts map[string]int
}

func (l tripLog) run(name string, args ...string) {
	l.TB.Helper()
	began := time.Now()
	trips := l.proxy.Trips(func() { l.MustRun(args...) })
	l.counts[name] = len(trips)
	if args[0] == "advisories" { // a sync renews its lease every three seconds, in three round trips
		l.counts[name] -= 3 * int(time.Since(began)/(3*time.Second))
	}
}

// checkTripsPerRow runs the same commands with a few rows and with many. Every 500 rows may add one round trip.
func checkTripsPerRow(t *testing.T, many int, commands func(l tripLog, rows int)) {
	t.Helper()
	storetest.SkipUnlessPostgres(t)
	const few = 3
	count := func(rows int) map[string]int {
		h := NewSample(t, "")
		l := tripLog{Harness: h, proxy: h.BehindProxy(), counts: map[string]int{}}
		commands(l, rows)
		return l.counts
	}
	fixed := count(few)
	for name, trips := range count(many) {
		t.Logf("%s: %d round trips for %d rows, and %d for %d", name, trips, many, fixed[name], few)
		if trips > fixed[name]+many/500 {
			t.Errorf("%s takes more than one round trip for 500 rows", name)
		}
	}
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
	checkTripsPerRow(t, 10_000, func(l tripLog, rows int) {
		advisories := make([]string, rows)
		for i := range advisories {
			const vector = "CVSS:3.1/AV:N/AC:L/PR:N/UI:N/S:U/C:L/I:N/A:N"
			cve := fmt.Sprint("CVE-2027-", 10_000+i)
			advisories[i] = scatest.Advisory(cve, fmt.Sprint("package-", i), "2.0.0", vector)
		}
		feeds := scatest.Feeds(t, nil, advisories...)
		l.run("the first sync", "advisories", "sync", "--from", feeds)
		l.run("a sync that replaces all", "advisories", "sync", "--from", feeds, "--force")

		l.WriteFile("sbom.json", scatest.SBOM(repeatFor(rows, "pkg:npm/package-%d@1.0.0")...))
		l.run("an SBOM", "sbom", "add", "PROD-002", "sbom.json")
		l.run("a backup", "backup", "backup.db")

		empty := NewHarness(t, "")
		target := tripLog{Harness: empty, proxy: empty.BehindProxy(), counts: l.counts}
		target.run("a restore", "restore", filepath.Join(l.Dir, "backup.db"))
	})
}

func TestRoundTripsOfResults(t *testing.T) {
	checkTripsPerRow(t, 10_000, func(l tripLog, rows int) {
		add := func(name, rule string) {
			result := `{"ruleId": "` + rule + `", "level": "error", "message": {"text": "Flaw %d"}, "locations": [
				{"physicalLocation": {"artifactLocation": {"uri": "f%[1]d.go"}, "region": {"startLine": 1}}}]}`
			results := strings.Join(repeatFor(rows, result), ",")
			l.WriteFile("r.sarif",
				`{"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "scanner"}}, "results": [`+results+`]}]}`)
			l.run(name, "results", "add", "PROD-002", "SAST", "r.sarif")
		}
		add("new results", "first")
		add("unchanged results", "first")
		add("other results", "second")
	})
}

func TestRoundTripsOfImports(t *testing.T) {
	checkTripsPerRow(t, 5000, func(l tripLog, rows int) {
		write := func(header, row string) {
			l.WriteFile("sheet.csv", header+"\n"+strings.Join(repeatFor(rows, row), "\n"))
		}
		write("Name,Owner,label:Tier", "Tool %d,owner%[1]d@example.com,1")
		l.run("products", "import", "sheet.csv")

		write("Title,Severity", "Flaw %d,High")
		l.run("findings", "findings", "import", "PROD-002", "SAST", "sheet.csv")

		write("ID,Title", "OUR-%d,Keep the logs of system %[1]d")
		l.run("controls", "controls", "import", "sheet.csv")
	})
}
