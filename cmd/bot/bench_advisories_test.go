package main

import (
	"archive/zip"
	"bytes"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	. "prodsec/cmd/bot/clitest"
	"prodsec/tools/sca/scatest"
)

// BenchmarkScan takes turns with osv-scanner, offline and on the same advisories, over the real SBOMs that it can read.
func BenchmarkScan(b *testing.B) {
	data, sboms := PublicData(b)
	other, err := exec.LookPath("osv-scanner")
	if err != nil {
		b.Skip(err)
	}

	h := NewHarness(b, "")
	binary := h.Build()
	h.MustRun("advisories", "sync", "--from", data)
	for _, name := range []string{"osv-scanner", "osv-scalibr"} { // the folder that it looks in depends on its version
		if err := os.CopyFS(filepath.Join(h.Dir, name), os.DirFS(filepath.Join(data, "osv"))); err != nil {
			b.Fatal(err)
		}
	}
	h.Env["OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY"] = h.Dir
	h.Env["HOME"] = h.Dir
	theirScan := []string{other, "scan", "source", "--offline", "--no-resolve", "--all-vulns", "--format", "json", "-L"}

	sboms = slices.DeleteFunc(sboms, func(path string) bool {
		trial := exec.CommandContext(b.Context(), other, append(theirScan[1:], path)...)
		trial.Env = h.Environ()
		out, _ := trial.Output() // it exits 1 for a finding
		return !strings.Contains(string(out), `"vulnerabilities"`)
	})

	var ours, theirs cost
	for b.Loop() {
		for _, path := range sboms {
			ours.add(b, h, binary, "sbom", "scan", "--json", path)
			theirs.add(b, h, append(theirScan, path)...)
		}
	}
	b.ReportMetric(float64(len(sboms)), "files")
	b.ReportMetric(ours.seconds/float64(b.N), "s-ours")
	b.ReportMetric(theirs.seconds/float64(b.N), "s-theirs")
	b.ReportMetric(theirs.seconds/ours.seconds, "times-faster")
	b.ReportMetric(ours.megabytes, "MB-ours")
	b.ReportMetric(theirs.megabytes, "MB-theirs")
	b.ReportMetric(0, "ns/op")
}

// manyAdvisories writes feeds with n records of about 2 KB, for packages in no order, and returns their folder.
func manyAdvisories(b *testing.B, n int) string {
	b.Helper()
	random := rand.New(rand.NewPCG(1, 1))
	details := `{"details": "` + strings.Repeat("Words about the flaw. ", 70) + `", `
	scores := []byte("cve,epss,percentile\n")
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)

	for i := range n {
		cve := fmt.Sprint("CVE-2026-", i)
		scores = fmt.Appendf(scores, "%s,0.01,0.5\n", cve)
		advisory := scatest.Advisory(cve, fmt.Sprint("package-", random.IntN(n)), "2.0.0", scatest.High)
		entry, err := archive.Create(cve + ".json")
		if err != nil {
			b.Fatal(err)
		}
		if _, err := io.WriteString(entry, strings.Replace(advisory, "{", details, 1)); err != nil {
			b.Fatal(err)
		}
	}
	if err := archive.Close(); err != nil {
		b.Fatal(err)
	}

	dir := scatest.Feeds(b, nil)
	scatest.Write(b, dir, "npm/all.zip", packed.Bytes())
	scatest.Write(b, dir, "epss_scores-current.csv", scores)
	return dir
}

// BenchmarkSync loads 250,000 advisories and as many EPSS scores in a process of its own,
// while the bot answers /readiness.
func BenchmarkSync(b *testing.B) {
	h := ServeSample(b, Roles)
	binary := h.Build()
	feeds := manyAdvisories(b, 250_000)

	var spent cost
	var answers []time.Duration
	for b.Loop() {
		syncing, done := context.WithCancel(b.Context())
		go func() {
			defer done()
			spent.add(b, h, binary, "advisories", "sync", "--force", "--from", feeds)
		}()
		for syncing.Err() == nil {
			envelope := h.Command(Member, General, "/readiness", "PROD-002")
			if !strings.Contains(string(envelope.Ack()), HubVerdict) {
				b.Fatalf("got %s", envelope.Ack())
			}
			answers = append(answers, envelope.Latency())
			time.Sleep(100 * time.Millisecond)
		}
	}

	slices.Sort(answers)
	b.ReportMetric(spent.seconds/float64(b.N), "s-sync")
	b.ReportMetric(spent.megabytes, "MB-peak")
	b.ReportMetric(milliseconds(answers[len(answers)/2]), "ms-median-answer")
	b.ReportMetric(milliseconds(answers[len(answers)-1]), "ms-slowest-answer")
	b.ReportMetric(0, "ns/op")
}
