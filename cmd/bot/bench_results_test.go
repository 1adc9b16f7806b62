package main

import (
	"testing"

	. "prodsec/cmd/bot/clitest"
	"prodsec/rules/sarif/sariftest"
)

// BenchmarkResults gives the built binary a report of 100,000 results: for the first time, again, with every line
// moved, and with all of them fixed.
func BenchmarkResults(b *testing.B) {
	results := sariftest.Many(100_000)
	first := sariftest.Report(results...)
	for i := range results {
		results[i].Line++
	}
	steps := []struct{ name, report string }{
		{"first", first},
		{"again", first},
		{"moved", sariftest.Report(results...)},
		{"fixed", sariftest.Report()},
	}
	binary := NewHarness(b, "").Build()

	spent := make([]cost, len(steps))
	for b.Loop() {
		h := NewSample(b, "")
		for i, step := range steps {
			h.WriteFile("scan.sarif", step.report)
			spent[i].add(b, h, binary, "results", "add", "PROD-003", "SAST", "scan.sarif")
		}
		WantText(b, "the history", h.History("PROD-003"), "100,000 new", "100,000 fixed")
	}
	for i, step := range steps {
		b.ReportMetric(spent[i].seconds/float64(b.N), "s-"+step.name)
		b.ReportMetric(spent[i].megabytes, "MB-"+step.name)
	}
	b.ReportMetric(0, "ns/op")
}
