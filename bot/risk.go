package bot

import (
	"context"
	"time"

	"prodsec/tools"
	"prodsec/tools/release"
)

const (
	// minRiskPause is the least time between two checks of the live versions.
	minRiskPause = 30 * time.Second
	// riskPauseFactor keeps the checks of a large portfolio to a hundredth of the time.
	riskPauseFactor = 100
)

// watchRisks looks for live versions that time alone has put at risk, until ctx ends.
func (b *Bot) watchRisks(ctx context.Context) {
	for {
		began := time.Now()
		err := release.CheckRisks(ctx, b.DB, b.Gate)
		if err != nil && ctx.Err() == nil {
			b.Log.Error("cannot check the live versions", "error", err)
		}
		pause := max(minRiskPause, riskPauseFactor*time.Since(began))
		if err := tools.Sleep(ctx, min(pause, time.Hour)); err != nil {
			return
		}
	}
}
