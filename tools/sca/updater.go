package sca

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/sethvargo/go-retry"

	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

// scheduledSyncs has a job for each sync that the schedule asks for. The job holds the time that it was due.
const scheduledSyncs = store.Queue[time.Time]("sync")

const (
	// pollEvery is how soon a feed is fetched for an SBOM that any process has stored.
	pollEvery = time.Second
	// catchUpEvery is how soon the SBOMs are matched that a killed sync did not reach.
	catchUpEvery = time.Minute
)

// An Updater keeps the advisories up to date while the bot is served.
type Updater struct {
	Syncer
	Log *slog.Logger
	// TellAdmins, if set, is told of each fault once. Every replica gives it the same faults in the same order.
	TellAdmins func(context.Context, []store.FeedFault) error
}

// Run fetches the feeds that SBOMs need, and syncs those that are loaded, until ctx ends.
// Each task has its own loop, so that a new SBOM does not wait for a long sync of other feeds.
func (u Updater) Run(ctx context.Context) {
	ctx = asBot(ctx, "schedule")
	var loops sync.WaitGroup
	defer loops.Wait()
	start := func(every time.Duration, task func(context.Context) error) {
		loops.Go(func() { u.repeat(ctx, every, task) })
	}

	var toFetch, toReport usedFeeds // one for each loop, because they run at the same time
	start(pollEvery, func(ctx context.Context) error { return u.fetchMissing(ctx, &toFetch) })
	start(pollEvery, func(ctx context.Context) error { return u.reportFaults(ctx, &toReport) })
	start(pollEvery, u.refreshLoaded)
	start(catchUpEvery, u.catchUp)
	if u.Schedule == nil {
		return
	}

	start(pollEvery, u.enqueueScheduled)
	worker := store.Worker[time.Time]{Queue: scheduledSyncs, Concurrency: 1, MaxTries: 3, Handle: u.syncScheduled}
	worker.Run(ctx, u.DB, u.Log)
}

// repeat runs a task until ctx ends. It waits longer after each failure in a row.
func (u Updater) repeat(ctx context.Context, every time.Duration, task func(context.Context) error) {
	backoff := func(attempt uint64) (wait time.Duration, stop bool) {
		return max(every, retryAfter(int(attempt)+1, longestRetry)), false
	}
	try := func(ctx context.Context) error {
		err := task(ctx)
		if err != nil && ctx.Err() == nil {
			u.Log.Error("cannot keep the advisories up to date", "error", err)
		}
		return retry.RetryableError(err)
	}

	for ctx.Err() == nil { // the two calls fail only when ctx ends
		_ = retry.Do(ctx, backoff, try)
		_ = tools.Sleep(ctx, every)
	}
}

// fetchMissing fetches the feeds that stored SBOMs lack, and those that an earlier release stored in another form.
func (u Updater) fetchMissing(ctx context.Context, used *usedFeeds) error {
	if err := used.update(ctx, u.DB); err != nil {
		return err
	}
	state, err := u.readState(ctx)
	if err != nil {
		return err
	}
	loaded := slices.Collect(maps.Keys(state.inForce))
	if len(used.names) == 0 && len(loaded) == 0 {
		return nil
	}

	wanted := sbom.Union(used.names, loaded, ratingFeeds)
	missing := slices.DeleteFunc(wanted, state.isCurrent)
	return u.syncIfFree(ctx, u.dueSources(state, missing))
}

// refreshLoaded syncs the loaded feeds that are old, or whose last sync failed.
func (u Updater) refreshLoaded(ctx context.Context) error {
	state, err := u.readState(ctx)
	if err != nil {
		return err
	}
	loaded := slices.Sorted(maps.Keys(state.inForce))
	loaded = slices.DeleteFunc(loaded, func(name string) bool { return !state.isCurrent(name) })

	isOld := func(name string) bool { return !state.isFailing(name) && u.isDue(state, name) }
	if !slices.ContainsFunc(loaded, isOld) {
		return u.syncIfFree(ctx, u.dueSources(state, loaded))
	}

	// All the feeds that work are synced together, so that a day's news is one message to each owner.
	var sources []source
	for _, name := range loaded {
		if !state.isFailing(name) || u.isDue(state, name) {
			sources = append(sources, u.automaticSource(state, name))
		}
	}
	return u.syncIfFree(ctx, sources)
}

// syncIfFree does nothing if another sync holds one of the feeds. The next poll finds those that are still due.
func (u Updater) syncIfFree(ctx context.Context, sources []source) error {
	if len(sources) == 0 {
		return nil
	}
	synced, err := u.trySync(ctx, sources, nil)
	if errors.Is(err, store.ErrFeedLeased) {
		return nil
	}
	if err != nil {
		return err
	}
	u.logSync(synced)
	return nil
}

func (u Updater) catchUp(ctx context.Context) error {
	_, err := u.CatchUp(ctx)
	return err
}

func (u Updater) enqueueScheduled(ctx context.Context) error {
	job := func(_ string, due time.Time) time.Time { return due }
	_, err := scheduledSyncs.Tick(ctx, u.DB, "advisories", *u.Schedule, job)
	return err
}

func (u Updater) syncScheduled(ctx context.Context, _ store.Job[time.Time]) error {
	state, err := u.readState(ctx)
	if err != nil {
		return err
	}
	sources, err := u.wantedSources(ctx, state, state.remembered)
	if err != nil {
		return err
	}
	synced, err := u.syncWhenFree(ctx, sources, nil)
	if err != nil {
		return err
	}
	u.logSync(synced)
	return nil
}

func (u Updater) logSync(synced Synced) {
	for _, fault := range synced.Failed {
		u.Log.Error("a feed of advisories has failed", "feed", fault.Feed, "cause", fault.Cause)
	}
	if len(synced.Absent) > 0 {
		u.Log.Warn("some feeds of advisories are not at their source", "feeds", synced.Absent)
	}
	if len(synced.Usable()) > 0 {
		u.Log.Info("advisories synced", "feeds", len(synced.Loaded), "unchanged", len(synced.Unchanged),
			"sboms", synced.SBOMs, "alerted", synced.Alerted)
	}
}

// reportFaults tells the admins of the faults that they have not been told of: a feed that has failed twice in a row,
// and a feed that stored SBOMs need but its source does not have.
func (u Updater) reportFaults(ctx context.Context, used *usedFeeds) error {
	if err := used.update(ctx, u.DB); err != nil {
		return err
	}
	state, err := u.readState(ctx)
	if err != nil {
		return err
	}

	var faults []store.FeedFault
	for _, name := range slices.Sorted(maps.Keys(state.attempts)) {
		last := state.attempts[name]
		if last.Fault == nil || last.Told {
			continue
		}
		isMissed := last.Fault.Absent && slices.Contains(used.names, name)
		keepsFailing := !last.Fault.Absent && last.Failures > 1
		if isMissed || keepsFailing {
			faults = append(faults, *last.Fault)
		}
	}
	if len(faults) == 0 || u.TellAdmins == nil {
		return nil
	}

	if err := u.TellAdmins(ctx, faults); err != nil {
		return err
	}
	return u.DB.Write(ctx, func(tx *store.Tx) error { return tx.MarkTold(faults) })
}
