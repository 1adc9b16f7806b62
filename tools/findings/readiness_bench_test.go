package findings_test

import (
	"fmt"
	"testing"

	"prodsec/rules"
	. "prodsec/tools/toolstest"
)

// BenchmarkReadinessWithFindings compares a product that has none with one that has gathered 10,000 in ten scans.
func BenchmarkReadinessWithFindings(b *testing.B) {
	for _, count := range []int{0, 10, 10_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			p := newPlanner(b)
			var results []string
			for scan := range min(count, 10) {
				level := []string{"error", "warning", "note"}[scan%3]
				results = append(results, hits(count/10, fmt.Sprint("rule-", scan), level, "")...)
				p.scan(results...)
				p.Advance(rules.Day)
			}
			Same(b, "findings", p.list("").Total, count)
			for b.Loop() {
				p.Readiness(plannerID)
			}
		})
	}
}
