package cli

import (
	"time"

	"github.com/schollz/progressbar/v3"
)

// progress shows the stages of long work on standard error: a bar for each on a terminal, and a line elsewhere.
// It ignores write errors, because a closed stream must not fail the command.
type progress struct {
	env   Environment
	stage string
	bar   *progressbar.ProgressBar // nil unless standard error is a terminal
}

func (p *progress) update(stage string, done, total int64) {
	if stage != p.stage {
		p.finish()
		p.start(stage, total)
	}
	if p.bar != nil {
		_ = p.bar.Set64(done)
	}
}

func (p *progress) start(stage string, total int64) {
	p.stage = stage
	if !isTerminal(p.env.Stderr) {
		p.env.statusf("%s…", stage)
		return
	}
	p.bar = progressbar.NewOptions64(
		total,
		progressbar.OptionSetWriter(p.env.Stderr),
		progressbar.OptionSetDescription(stage),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionClearOnFinish(),
	)
}

func (p *progress) finish() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
