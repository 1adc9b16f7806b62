package main

import (
	"cmp"
	"context"
	"time"

	"github.com/schollz/progressbar/v3"

	"prodsec/config"
	"prodsec/tools/sca"
)

type advisoriesCommand struct {
	Sync syncCommand `cmd:"" help:"Load OSV's advisories, CISA's KEV list and EPSS scores, and match the stored SBOMs again."`
}

type syncCommand struct {
	From  string `placeholder:"DIR_OR_URL" help:"A folder or a mirror that has the files, in place of their public addresses."`
	Force bool   `help:"Take a feed even if it has lost over half of its records."`
	printing
}

func (c syncCommand) Run(ctx context.Context, w world) error {
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		syncer, bars := a.syncer(), &progress{world: w}
		syncer.From, syncer.Progress = cmp.Or(config.ResolveSource(w.dir, c.From), syncer.From), bars.show
		syncer.Force = c.Force
		synced, err := syncer.Sync(ctx)
		if bars.end(); err != nil {
			return err
		}
		return a.terminal(c.JSON).Print(synced, a.layout().Synced(synced))
	})
}

func (a *app) syncer() sca.Syncer {
	return sca.Syncer{DB: a.db, Gate: a.gate, Advisories: a.config.Advisories}
}

// progress draws a bar for each stage on a terminal, and elsewhere writes a line.
// Like [world.sayf], it passes over a failure to write.
type progress struct {
	world
	stage string
	bar   *progressbar.ProgressBar
}

func (p *progress) show(stage string, done, total int64) {
	if stage != p.stage {
		p.end()
		p.stage = stage
		if isTerminal(p.stderr) {
			p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(p.stderr), progressbar.OptionSetDescription(stage),
				progressbar.OptionThrottle(100*time.Millisecond), progressbar.OptionClearOnFinish())
		} else {
			p.sayf("%s…", stage)
		}
	}
	if p.bar != nil {
		_ = p.bar.Set64(done)
	}
}

func (p *progress) end() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
