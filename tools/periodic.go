package tools

import (
	"context"
	"time"

	"prodsec/store"
)

const (
	// minCheckPause is the least time between two passes over the checks.
	minCheckPause = 30 * time.Second
	// checkPauseFactor keeps the checks of a large portfolio to a hundredth of the time.
	checkPauseFactor = 100
)

// A PeriodicCheck looks for what has changed with no write, because time has passed or the policy is another.
// A subject declares it, and serve runs it again and again. Several replicas may run it at once.
type PeriodicCheck struct {
	// Does completes "cannot ..." in the log, as in "check the live versions".
	Does string
	// Every is the least time between two runs. Zero means on every pass.
	Every time.Duration
	// NeedsSlack marks a check that only sends messages, or that must ask Slack who is a reviewer.
	NeedsSlack bool
	// Run should write only if it has found something, so that a quiet check leaves no audit record.
	Run func(context.Context, *store.DB, *Gate) error
}

// RunChecks runs the checks in their order, now and after each pause, until ctx ends. It logs their failures.
func (g *Gate) RunChecks(ctx context.Context, checks []PeriodicCheck) {
	lastRun := make([]time.Time, len(checks))
	for {
		began := time.Now()
		for i, check := range checks {
			if began.Sub(lastRun[i]) < check.Every {
				continue
			}
			lastRun[i] = began
			if err := check.Run(ctx, g.db, g); err != nil && ctx.Err() == nil {
				g.log.Error("cannot "+check.Does, "error", err)
			}
		}
		pause := max(minCheckPause, checkPauseFactor*time.Since(began))
		if err := Sleep(ctx, min(pause, time.Hour)); err != nil {
			return
		}
	}
}
