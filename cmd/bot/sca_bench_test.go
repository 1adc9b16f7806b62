package main

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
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

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/evidence"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
)

// A cost is what some whole processes took between them: their time, and the most memory of any.
type cost struct{ seconds, megabytes float64 }

// add runs a command that may exit 1 for a finding. It goes through GNU time, because a
// child's own count of its memory starts from that of the process that forked it.
func (c *cost) add(b *testing.B, dir string, env []string, args ...string) {
	b.Helper()
	report := filepath.Join(dir, "peak")
	command := exec.CommandContext(b.Context(), "time", append([]string{"-q", "-f", "%M", "-o", report}, args...)...)
	var complaints strings.Builder
	command.Dir, command.Env, command.Stderr = dir, env, &complaints
	began := time.Now()
	if err := command.Run(); err != nil && command.ProcessState.ExitCode() != 1 {
		b.Fatal(args, err, complaints.String())
	}
	c.seconds += time.Since(began).Seconds()
	var kilobytes float64
	text, _ := os.ReadFile(report)
	if _, err := fmt.Sscan(string(text), &kilobytes); err != nil {
		b.Fatal(err)
	}
	c.megabytes = max(c.megabytes, kilobytes*1024/1e6)
}

// BenchmarkScan takes turns with osv-scanner, offline and on the same advisories, over the real SBOMs that it can read.
func BenchmarkScan(b *testing.B) {
	data, sboms := publicData(b)
	other, err := exec.LookPath("osv-scanner")
	if err != nil {
		b.Skip(err)
	}
	o := newOffice(b, "")
	binary := o.build()
	o.must("advisories", "sync", "--from", data)
	for _, name := range []string{"osv-scanner", "osv-scalibr"} { // the folder that it looks in depends on its version
		if err := os.CopyFS(filepath.Join(o.dir, name), os.DirFS(filepath.Join(data, "osv"))); err != nil {
			b.Fatal(err)
		}
	}
	env := []string{"OSV_SCANNER_LOCAL_DB_CACHE_DIRECTORY=" + o.dir, "HOME=" + o.dir}
	theirScan := []string{other, "scan", "source", "--offline", "--no-resolve", "--all-vulns", "--format", "json", "-L"}
	sboms = slices.DeleteFunc(sboms, func(path string) bool {
		trial := exec.CommandContext(b.Context(), other, append(theirScan[1:], path)...)
		trial.Env = env
		out, _ := trial.Output()
		return !strings.Contains(string(out), `"vulnerabilities"`)
	})
	var ours, theirs cost
	for b.Loop() {
		for _, path := range sboms {
			ours.add(b, o.dir, env, binary, "sbom", "scan", "--json", path)
			theirs.add(b, o.dir, env, append(theirScan, path)...)
		}
	}
	for unit, value := range map[string]float64{
		"ns/op": 0, "files": float64(len(sboms)), "s-ours": ours.seconds / float64(b.N), "s-theirs": theirs.seconds / float64(b.N),
		"times-faster": theirs.seconds / ours.seconds, "MB-ours": ours.megabytes, "MB-theirs": theirs.megabytes,
	} {
		b.ReportMetric(value, unit)
	}
}

// manyAdvisories writes records of about 2 KB, for packages in no order.
func manyAdvisories(b *testing.B, n int) (dir string) {
	b.Helper()
	dir = scatest.Feeds(b, nil)
	file, err := os.Create(filepath.Join(dir, "npm/all.zip"))
	if err != nil {
		b.Fatal(err)
	}
	archive, random := zip.NewWriter(file), rand.New(rand.NewPCG(1, 1))
	details, scores := `{"details": "`+strings.Repeat("Words about the flaw. ", 70)+`", `, []byte("cve,epss,percentile\n")
	for i := 0; i < n && err == nil; i++ {
		cve := fmt.Sprint("CVE-2026-", i)
		scores = fmt.Appendf(scores, "%s,0.01,0.5\n", cve)
		var entry io.Writer
		if entry, err = archive.Create(cve + ".json"); err == nil {
			_, err = io.WriteString(entry, details+scatest.Advisory(cve, fmt.Sprint("package-", random.IntN(n)), "2.0.0", scatest.High)[1:])
		}
	}
	if err := errors.Join(err, archive.Close(), file.Close()); err != nil {
		b.Fatal(err)
	}
	scatest.Write(b, dir, "epss_scores-current.csv", scores)
	return dir
}

// BenchmarkSync loads 250,000 advisories and as many EPSS scores in a process of its own, while the bot answers /readiness.
func BenchmarkSync(b *testing.B) {
	o := sampleOffice(b, roles)
	binary, feeds := o.build(), manyAdvisories(b, 250_000)
	var (
		sync    cost
		answers []time.Duration
	)
	for b.Loop() {
		ctx, done := context.WithCancel(b.Context())
		go func() {
			defer done()
			sync.add(b, o.dir, nil, binary, "advisories", "sync", "--force", "--from", feeds)
		}()
		for ; ctx.Err() == nil; time.Sleep(100 * time.Millisecond) {
			envelope := o.Command(member, general, "/readiness", "PROD-002")
			if !strings.Contains(string(envelope.Ack()), hubVerdict) {
				b.Fatalf("got %s", envelope.Ack())
			}
			answers = append(answers, envelope.Latency())
		}
	}
	slices.Sort(answers)
	for unit, value := range map[string]float64{
		"ns/op": 0, "s-sync": sync.seconds / float64(b.N), "MB-peak": sync.megabytes,
		"ms-median-answer": answers[len(answers)/2].Seconds() * 1000, "ms-slowest-answer": answers[len(answers)-1].Seconds() * 1000,
	} {
		b.ReportMetric(value, unit)
	}
}

// withSBOMs gives the first 1,000 assessed products an SBOM each, of 1,000 components out of 5,000 packages.
// All ship the same logger. Each has about 100 findings, of which about five are critical.
func withSBOMs(b *testing.B, o *office, products int) {
	b.Helper()
	records := []string{loggerFlaw}
	for i := 0; i < 5000; i += 10 {
		records = append(records, scatest.Advisory(fmt.Sprint("CVE-2026-", i), fmt.Sprint("package-", i), "9.0.0", map[bool]string{true: scatest.Critical, false: scatest.High}[i%250 == 0]))
	}
	o.must("advisories", "sync", "--from", scatest.Feeds(b, nil, records...))
	random := rand.New(rand.NewPCG(1, 1))
	err := o.withGate(b.Context(), func(ctx context.Context, gate *tools.Gate) (err error) {
		for i := 0; i < min(products, 10_000) && err == nil; i += 10 {
			purls := []string{"pkg:npm/logger@2.14.1"}
			for _, n := range random.Perm(5000)[:999] {
				purls = append(purls, fmt.Sprintf("pkg:npm/package-%d@1.%d.0", n, random.IntN(5)))
			}
			ctx, id := tools.Attach(ctx, "bom.json", []byte(scatest.SBOM(purls...)))
			request := evidence.Request{ProductRef: tools.ProductRef{ProductID: fmt.Sprint("Product ", i)}, Type: rules.SBOMType, FileID: id}
			_, err = tools.Value[evidence.Change](gate.Call(ctx, card.NewRequest("submit_evidence", request)))
		}
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkWithSBOMs is a search, /readiness and the digest among 100,000 products, of which 1,000 have an SBOM.
func BenchmarkWithSBOMs(b *testing.B) {
	small, large := portfolio(b, 1000, roles), portfolio(b, 100_000, roles)
	withSBOMs(b, small, 1000)
	withSBOMs(b, large, 100_000)
	b.Run("find_component", func(b *testing.B) {
		err := large.withGate(b.Context(), func(ctx context.Context, gate *tools.Gate) error {
			for b.Loop() {
				var found sca.ComponentSearch
				call := gate.Call(ctx, card.NewRequest("find_component", sca.ComponentQuery{Name: "logger", Below: "2.17.1"}))
				if err := json.Unmarshal(call.JSON(), &found); err != nil || found.Total != 1000 {
					b.Fatal(call.Refusal, found.Total)
				}
			}
			return nil
		})
		if err != nil {
			b.Fatal(err)
		}
	})
	b.Run("digest", func(b *testing.B) { timeDigest(b, large, "41,000 blockers in 10,000 assessments") })
	small.serve()
	large.serve()
	b.Run("readiness", func(b *testing.B) { timeReadiness(b, small, large, 10_000) })
}
