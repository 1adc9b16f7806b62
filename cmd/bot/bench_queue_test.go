package main

import (
	"testing"

	"prodsec/bot/slacktest"
	. "prodsec/cmd/bot/clitest"
	"prodsec/cmd/bot/subjects"
)

// benchCommand times a whole process of the built binary, and reports its peak memory.
func benchCommand(b *testing.B, h *Harness, binary string, args ...string) {
	b.Helper()
	var spent cost
	for b.Loop() {
		spent.add(b, h, append([]string{binary}, args...)...)
	}
	b.ReportMetric(spent.megabytes, "MB-peak")
}

// BenchmarkHome times worklists among 100,000 varied products: the Home tab, and whole one-shot commands.
// Riley is a reviewer, Alice owns five products, and Bob about 2,000.
func BenchmarkHome(b *testing.B) {
	// Every assignee is a reviewer. Otherwise serve would take their assessments away, beside the first visits.
	const roles = "roles: {reviewers: [riley@example.com, carol@example.com, ada@example.com]}"
	h, _ := NewVaried(b, roles, 100_000, 1)
	h.AddUser(slacktest.User{ID: "UCAROL", Email: "carol@example.com"})
	ctx, gate := h.Gate()
	if err := gate.RefreshIndex(ctx); err != nil { // PostgreSQL is filled by a restore, which leaves the index empty
		b.Fatal(err)
	}
	binary := h.Build()
	for _, c := range []struct{ name, who, arguments string }{
		{"reviewer", "riley", `{}`},
		{"reviewer-late-page", "riley", `{"offset": 3000, "full": true}`},
		{"owner-of-5", "alice", `{}`},
		{"owner-of-2000", "bob", `{}`},
	} {
		b.Run("command/"+c.name, func(b *testing.B) {
			benchCommand(b, h, binary, "call", "get_worklist", c.arguments, "--as", c.who+"@example.com")
		})
	}

	h.Serve()
	opened := 0
	open := func(user string) {
		opened++
		h.OpenHome(user)
		h.WaitCalls("views.publish", opened)
	}
	for _, c := range []struct{ name, user string }{{"reviewer", Reviewer}, {"owner-of-2000", Bob}} {
		open(c.user)
		b.Run("slack/"+c.name, func(b *testing.B) {
			for b.Loop() {
				open(c.user)
			}
		})
	}
}

// BenchmarkPeriodicChecks times each check among 100,000 varied products, when it has nothing left to find.
func BenchmarkPeriodicChecks(b *testing.B) {
	h, _ := NewVaried(b, Roles, 100_000, 1)
	ctx, gate := h.Gate()
	for _, check := range subjects.Checks(true) {
		run := func() {
			if err := check.Run(ctx, h.DB(), gate); err != nil {
				b.Fatal(err)
			}
		}
		run()
		if err := gate.RefreshIndex(ctx); err != nil {
			b.Fatal(err)
		}
		b.Run(check.Does, func(b *testing.B) {
			for b.Loop() {
				run()
			}
		})
	}
}

// BenchmarkPolicyDiff is the whole command over 100,000 varied products, nearly all of which change.
func BenchmarkPolicyDiff(b *testing.B) {
	h, _ := NewVaried(b, "", 100_000, 1)
	h.WriteFile("next.yaml", "include: [extended, eu-cra, fda-524b]")
	WantText(b, "the diff", h.MustRun("policy", "diff", "next.yaml"), "products would change")
	binary := h.Build()
	b.Run("card", func(b *testing.B) { benchCommand(b, h, binary, "policy", "diff", "next.yaml") })
	b.Run("json", func(b *testing.B) { benchCommand(b, h, binary, "policy", "diff", "next.yaml", "--json") })
}
