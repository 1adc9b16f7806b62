package bot

import (
	"context"
	"runtime/debug"
	"time"

	"prodsec/tools"
	"prodsec/tools/comment"
	"prodsec/tools/queue"
	"prodsec/tools/release"
)

const (
	// minRiskPause is the least time between two checks of the live versions.
	minRiskPause = 30 * time.Second
	// riskPauseFactor keeps the checks of a large portfolio to a hundredth of the time.
	riskPauseFactor = 100
)

// watchRisks looks for what changes with no write, until ctx ends: live versions that time alone has put at risk,
// tasks that it has begun or ended, assignees who have left, and answers that are late. Once an hour, it warns of
// dates that are near.
func (b *Bot) watchRisks(ctx context.Context) {
	logFailure := b.failureLogger(ctx)
	var warnedAt time.Time
	for {
		began := time.Now()
		if err := release.CheckRisks(ctx, b.DB, b.Gate); err != nil {
			logFailure("cannot check the live versions", err)
		}
		if err := queue.CheckClocks(ctx, b.DB, b.Gate); err != nil {
			logFailure("cannot time security's tasks", err)
		}
		if err := b.checkAssignees(ctx); err != nil {
			logFailure("cannot check the assignees", err)
		}
		if err := comment.Remind(ctx, b.DB, b.Gate); err != nil {
			logFailure("cannot remind teams of questions", err)
		}
		if began.Sub(warnedAt) >= time.Hour {
			warnedAt = began
			if err := release.CheckDeadlines(ctx, b.DB, b.Gate); err != nil {
				logFailure("cannot check the dates of findings", err)
			}
		}
		debug.FreeOSMemory() // an idle bot would keep what the checks have loaded for minutes
		pause := max(minRiskPause, riskPauseFactor*time.Since(began))
		if err := tools.Sleep(ctx, min(pause, time.Hour)); err != nil {
			return
		}
	}
}
