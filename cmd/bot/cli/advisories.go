package cli

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"prodsec/config"
	"prodsec/store"
	"prodsec/tools/sca"
)

type advisoriesCommand struct {
	Sync syncCommand `cmd:"" help:"Load OSV's advisories, CISA's KEV list and EPSS scores, and match the stored SBOMs again."`
}

type syncCommand struct {
	From  string `placeholder:"DIR_OR_URL" help:"A folder or a mirror that has the files, in place of their public addresses."`
	Force bool   `help:"Load each feed even if it is unchanged, or has lost over half of its records."`
	commonFlags
}

func (syncCommand) Help() string {
	return "A feed that fails keeps the data that it had. Exits 1 if some feeds fail, and 2 if none could be synced."
}

func (c syncCommand) Run(ctx context.Context, env Environment) error {
	return withApp(ctx, env, c.options(), c.sync)
}

func (c syncCommand) sync(ctx context.Context, a *app) error {
	syncer, finish := a.syncerWithProgress()
	syncer.Given = config.ResolveSource(a.env.Dir, c.From)
	syncer.Force = c.Force
	synced, err := syncer.Sync(ctx)
	finish()
	if err != nil {
		return err
	}
	if err := a.out.Print(synced, sca.SyncedCard(a.layout, synced)); err != nil {
		return err
	}

	noneUsable := len(synced.Usable()) == 0
	someFailed := len(synced.Failed) > 0
	switch {
	case noneUsable && someFailed:
		return fmt.Errorf("no feed could be synced; %s: %s", synced.Failed[0].Feed, synced.Failed[0].Cause)
	case noneUsable:
		return fmt.Errorf("no feed could be synced; the source has none of %s", strings.Join(synced.Absent, ", "))
	case someFailed:
		return errNegative
	}
	return nil
}

func (a *app) syncer() sca.Syncer {
	return sca.Syncer{
		DB:         a.db,
		Gate:       a.gate,
		Advisories: a.config.Advisories,
		Public:     a.env.PublicFeeds,
		Client:     &http.Client{Transport: a.env.Network.Transport},
	}
}

// syncerWithProgress returns a syncer that shows its progress on standard error. Call finish before printing more.
func (a *app) syncerWithProgress() (_ sca.Syncer, finish func()) {
	progress := &progress{env: a.env}
	syncer := a.syncer()
	syncer.Progress = progress.update
	return syncer, progress.finish
}

// fetchFeeds fetches those of the named feeds that are missing or old. It reports whether any may have changed.
func (a *app) fetchFeeds(ctx context.Context, names []string) (bool, error) {
	syncer, finish := a.syncerWithProgress()
	defer finish()
	return syncer.Fetch(ctx, names)
}

// matchWaitingSBOMs matches the stored SBOMs that wait for it, with the advisories that are already loaded.
func (a *app) matchWaitingSBOMs(ctx context.Context) error {
	syncer, finish := a.syncerWithProgress()
	defer finish()
	_, err := syncer.CatchUp(ctx)
	return err
}

// keepAdvisoriesCurrent runs until ctx ends.
func (a *app) keepAdvisoriesCurrent(ctx context.Context) {
	updater := sca.Updater{Syncer: a.syncer(), Log: a.log}
	if a.slack != nil {
		updater.TellAdmins = a.reportFailingFeeds
	}
	updater.Run(ctx)
}

// reportFailingFeeds tells the admins in Slack. The same faults give the same id, so they are reported once.
func (a *app) reportFailingFeeds(ctx context.Context, faults []store.FeedFault) error {
	id := "feeds"
	for _, fault := range faults {
		id += fmt.Sprint(" ", fault.Feed, fault.Since.UnixMilli())
	}
	return a.slack.TellAdmins(ctx, id, sca.FailingFeedsCard(a.layout, faults))
}
