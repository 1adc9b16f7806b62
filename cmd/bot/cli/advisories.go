package cli

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"prodsec/config"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools/sca"
)

type advisoriesCommand struct {
	Sync syncCommand `cmd:"" help:"Load OSV's advisories, CISA's KEV list and EPSS scores, and match the stored SBOMs again."`
}

type syncCommand struct {
	From  string `placeholder:"DIR_OR_URL" help:"A folder or a mirror that has the files, in place of their public addresses."`
	Force bool   `help:"Load each feed even if it is unchanged, or has lost over half of its records."`
	printing
}

func (syncCommand) Help() string {
	return "A feed that fails keeps the data that it had. Exits 1 if some feeds fail, and 2 if none could be synced."
}

func (c syncCommand) Run(ctx context.Context, w World) error {
	return c.with(ctx, w, func(ctx context.Context, a *app) error {
		syncer, bars := a.syncer(), &progress{World: w}
		syncer.Given, syncer.Force, syncer.Progress = config.ResolveSource(w.Dir, c.From), c.Force, bars.show
		synced, err := syncer.Sync(ctx)
		bars.end()
		if err != nil {
			return err
		}
		if err := a.terminal(c.JSON).Print(synced, sca.SyncedCard(a.layout(), synced)); err != nil {
			return err
		}
		switch {
		case len(synced.Usable()) == 0 && len(synced.Failed) > 0:
			return fmt.Errorf("no feed could be synced; %s: %s", synced.Failed[0].Feed, synced.Failed[0].Cause)
		case len(synced.Usable()) == 0:
			return errors.New("no feed could be synced; the source has none of " + strings.Join(synced.Absent, ", "))
		case len(synced.Failed) > 0:
			return errNegative
		}
		return nil
	})
}

func (a *app) syncer() sca.Syncer {
	client := &http.Client{Transport: a.Network.Transport}
	return sca.Syncer{DB: a.db, Gate: a.gate, Advisories: a.config.Advisories, Public: a.PublicFeeds, Client: client}
}

// keepAdvisories runs until ctx ends.
func (a *app) keepAdvisories(ctx context.Context) {
	keeper := sca.Keeper{Syncer: a.syncer(), Log: a.log}
	if a.slack != nil {
		keeper.TellAdmins = func(ctx context.Context, faults []store.FeedFault) error {
			id := "feeds"
			for _, fault := range faults {
				id += fmt.Sprint(" ", fault.Feed, fault.Since.UnixMilli())
			}
			return a.slack.TellAdmins(ctx, id, sca.FailingFeedsCard(a.layout(), faults))
		}
	}
	keeper.Run(ctx)
}

// fetchFeeds fetches those of an SBOM's feeds that are missing or old, and reports whether any may have changed.
func (a *app) fetchFeeds(ctx context.Context, names []string) (bool, error) {
	syncer, bars := a.syncer(), &progress{World: a.World}
	defer bars.end()
	syncer.Progress = bars.show
	return syncer.Fetch(ctx, names)
}

// fetchFeedsFor does that for a file that is about to be submitted as an SBOM.
func (a *app) fetchFeedsFor(ctx context.Context, content []byte) error {
	var names []string
	// A file that cannot be read needs none, and is refused with the cause when it is submitted.
	if document, err := sbom.Read(content); err == nil {
		names = sca.FeedsFor(document.Components)
	}
	_, err := a.fetchFeeds(ctx, names)
	return err
}

// progress draws a bar for each stage on a terminal, and elsewhere writes a line.
// Like [world.sayf], it passes over a failure to write.
type progress struct {
	World
	stage string
	bar   *progressbar.ProgressBar
}

func (p *progress) show(stage string, done, total int64) {
	if stage != p.stage {
		p.end()
		p.stage = stage
		if isTerminal(p.Stderr) {
			p.bar = progressbar.NewOptions64(total, progressbar.OptionSetWriter(p.Stderr), progressbar.OptionSetDescription(stage),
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
