package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/rules/sbom"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/sca"
	"prodsec/tools/sca/scatest"
)

// largeSBOM returns an SBOM that is just within the limits on components and bytes.
func largeSBOM(name string) []byte {
	const count = sbom.MaxComponents - 1
	var text bytes.Buffer
	fmt.Fprintf(&text, `{"bomFormat": "CycloneDX", "metadata": {"component": {"name": %q}}, "components": [`, name)
	padding := strings.Repeat("x", sbom.MaxSize/count-100)
	for i := range count - 1 {
		fmt.Fprintf(&text, `{"purl": "pkg:npm/%s-%d@1.0.0", "description": "%s"},`, name, i, padding)
	}
	text.WriteString(`{"purl": "pkg:npm/logger@2.14.1"}]}`)
	return text.Bytes()
}

// BenchmarkLargeSBOMsInSlack reports the built binary's peak memory when two of the largest SBOMs are dropped at once.
func BenchmarkLargeSBOMsInSlack(b *testing.B) {
	h := NewHarness(b, Roles).OnRealClock()
	h.MustRun("init", "--demo")
	h.MustRun("advisories", "sync", "--from", scatest.Feeds(b, nil, LoggerFlaw))
	p := h.Start(h.Build())
	isScan := func(m slacktest.Message) bool { return m.OnlyFor == Alice && HasAll(m.Content(), "CVE-2027-0001") }

	for b.Loop() {
		var questions []slacktest.Message
		for _, name := range []string{"api", "web"} {
			file := h.AddFile(slacktest.File{Name: name + ".cdx.json", Content: largeSBOM(name)})
			h.Mention(Alice, General, "", slacktest.WithFiles(file))
			questions = append(questions, h.Expect("Which evidence", "SBOM"))
		}
		for _, question := range questions {
			h.Click(Alice, question, "Submit")
		}
		h.WaitFor("both scans", func() bool { return CountFunc(h.Messages(), isScan) >= len(questions) })
	}
	b.ReportMetric(memoryMB(b, p, peakMemory), "peak-MB")
}

// BenchmarkWithSBOMs is a search, /readiness and the digest among 100,000 products, of which 1,000 have an SBOM.
func BenchmarkWithSBOMs(b *testing.B) {
	small := newPortfolio(b, 1000, Roles)
	large := newPortfolio(b, 100_000, Roles)
	addSBOMs(b, small, 1000)
	addSBOMs(b, large, 10_000)

	b.Run("find_component", func(b *testing.B) {
		ctx, gate := large.Gate()
		query := sca.ComponentQuery{Name: "logger", Below: "2.17.1"}
		for b.Loop() {
			call := gate.Call(ctx, card.NewRequest("find_component", query))
			if err := call.Err(); err != nil {
				b.Fatal(err)
			}
			Want(b, "products", Decode[sca.ComponentSearch](b, string(call.JSON())).Total, 1000)
		}
	})
	b.Run("digest", func(b *testing.B) { timeDigest(b, large, "41,000 blockers in 10,000 assessments") })

	small.Serve()
	large.Serve()
	b.Run("readiness", func(b *testing.B) { timeReadiness(b, small, large, 10_000) })
}

// addSBOMs gives an SBOM to each assessed product among the first so many. It has 1,000 components out of 5,000
// packages. All ship the same logger. Each has about 100 findings, of which about five are critical.
func addSBOMs(b *testing.B, h *Harness, products int) {
	b.Helper()
	const packages = 5000
	advisories := []string{LoggerFlaw}
	for i := 0; i < packages; i += 10 {
		severity := scatest.High
		if i%250 == 0 {
			severity = scatest.Critical
		}
		advisory := scatest.Advisory(fmt.Sprint("CVE-2026-", i), fmt.Sprint("package-", i), "9.0.0", severity)
		advisories = append(advisories, advisory)
	}
	h.MustRun("advisories", "sync", "--from", scatest.Feeds(b, nil, advisories...))

	random := rand.New(rand.NewPCG(1, 1))
	ctx, gate := h.Gate()
	for i := 0; i < products; i += 10 {
		purls := []string{"pkg:npm/logger@2.14.1"}
		for _, n := range random.Perm(packages)[:999] {
			purls = append(purls, fmt.Sprintf("pkg:npm/package-%d@1.%d.0", n, random.IntN(5)))
		}
		ctx, fileID := tools.Attach(ctx, "bom.json", []byte(scatest.SBOM(purls...)))
		arguments := card.Args{"product_id": fmt.Sprint("Product ", i), "evidence_type": "sbom", "file_id": fileID}
		if err := gate.Call(ctx, card.NewRequest("submit_evidence", arguments)).Err(); err != nil {
			b.Fatal(err)
		}
	}
}
