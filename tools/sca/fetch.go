package sca

import (
	"context"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
)

const (
	// maxAge is how old a feed may get when there is no schedule.
	maxAge = rules.Day

	// A feed that fails is tried again after firstRetry. Each later wait is three times as long as the one before.
	firstRetry = 10 * time.Second
	// longestRetry limits the wait for a feed that was never loaded. For a loaded feed, the limit is maxAge.
	longestRetry = 3 * time.Hour
)

// FeedsFor names the OSV feeds that components are matched with.
func FeedsFor(components []sbom.Component) []string {
	known := sbom.Feeds()
	var names []string
	for _, c := range components {
		name := sbom.Feed(c.Ecosystem)
		if slices.Contains(known, name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// Fetch syncs those of the named feeds, KEV and EPSS that are due. It acts as the bot, whoever the caller is.
// If another sync is loading one that is missing, it waits for that sync.
// It reports whether it has synced or waited, and so whether any feed may have changed.
func (s Syncer) Fetch(ctx context.Context, names []string) (bool, error) {
	if len(names) == 0 {
		return false, nil
	}
	ctx = asBot(ctx, "advisories")
	names = slices.Concat(names, ratingFeeds)

	tries := 0
	synced, err := retryWhileLeased(ctx, s, func() (bool, error) {
		tries++
		return s.tryFetch(ctx, names)
	})
	if err != nil {
		return false, err
	}
	return synced || tries > 1, nil
}

// tryFetch reports whether any of the feeds was due. It returns [store.ErrFeedLeased] if the caller should wait.
func (s Syncer) tryFetch(ctx context.Context, names []string) (bool, error) {
	state, err := s.readState(ctx)
	if err != nil {
		return false, err
	}
	if slices.ContainsFunc(names, state.isBeingLoaded) {
		return false, store.ErrFeedLeased
	}

	sources := s.dueSources(state, names)
	if len(sources) == 0 {
		return false, nil
	}
	if _, err := s.trySync(ctx, sources, nil); err != nil {
		return false, err
	}
	return true, nil
}

func asBot(ctx context.Context, door string) context.Context {
	caller := tools.System(door)
	caller.Reach |= tools.Local
	return tools.WithCaller(ctx, caller)
}

// dueSources finds those of the named feeds that the bot should fetch now, by itself.
func (s Syncer) dueSources(state feedState, names []string) []source {
	var sources []source
	for _, name := range names {
		if !state.isHeld(name) && s.isDue(state, name) {
			sources = append(sources, s.automaticSource(state, name))
		}
	}
	return sources
}

func (s Syncer) isDue(state feedState, name string) bool {
	feed := state.inForce[name]
	last := state.attempts[name]
	sinceTry := state.now.Sub(last.At).Abs() // the clock may have been put back
	sinceSync := state.now.Sub(feed.SyncedAt).Abs()
	switch {
	case feed.IsCurrent() && s.Manual:
		return false
	case feed.IsCurrent() && !state.isFailing(name):
		return s.Schedule == nil && sinceTry >= maxAge && sinceSync >= maxAge
	case last.Fault == nil:
		return true
	}

	from := s.automaticSource(state, name)
	switch {
	case from.fingerprint() != last.Source:
		return true
	case isAbsent(from.err): // another try would find the same
		return false
	case feed.IsCurrent():
		return sinceTry >= retryAfter(last.Failures, maxAge)
	default:
		return sinceTry >= retryAfter(last.Failures, longestRetry)
	}
}

// retryAfter is the wait after some failures in a row. The count is stored, so the wait also holds across processes.
func retryAfter(failures int, longest time.Duration) time.Duration {
	wait := firstRetry
	for n := 1; n < failures && wait < longest; n++ {
		wait *= 3
	}
	return min(wait, longest)
}

// automaticSource says where the bot looks for a feed when nobody has asked for a sync.
func (s Syncer) automaticSource(state feedState, name string) source {
	_, isLoaded := state.inForce[name]
	isAllowed := len(s.Ecosystems) == 0 || slices.Contains(s.Ecosystems, name)
	if isOSV(name) && !isLoaded && !isAllowed {
		return source{feed: name, err: absentError("it is not among the ecosystems under advisories in prodsec.yaml")}
	}
	return s.sourceOf(name, state.remembered)
}
