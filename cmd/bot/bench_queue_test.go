package main

import (
	"testing"

	. "prodsec/cmd/bot/clitest"
)

// benchCommand times a whole process of the built binary, and reports its peak memory.
func benchCommand(b *testing.B, h *Harness, binary string, args ...string) {
	b.Helper()
	var env []string
	for name, value := range h.Env {
		env = append(env, name+"="+value)
	}
	var spent cost
	for b.Loop() {
		spent.add(b, h.Dir, env, append([]string{binary}, args...)...)
	}
	b.ReportMetric(spent.megabytes, "MB-peak")
}

// BenchmarkPolicyDiff is the whole command over 100,000 varied products, nearly all of which change.
func BenchmarkPolicyDiff(b *testing.B) {
	h, _ := NewVaried(b, "", 100_000, 1)
	h.WriteFile("next.yaml", "include: [extended, eu-cra, fda-524b]")
	WantText(b, "the diff", h.MustRun("policy", "diff", "next.yaml"), "products would change")
	binary := buildBinary(h)
	b.Run("card", func(b *testing.B) { benchCommand(b, h, binary, "policy", "diff", "next.yaml") })
	b.Run("json", func(b *testing.B) { benchCommand(b, h, binary, "policy", "diff", "next.yaml", "--json") })
}
