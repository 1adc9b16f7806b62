package sca

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"slices"
	"time"

	"prodsec/config"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// A Syncer loads advisories.
//
// A sync holds its feeds, so that no other works on them. It stages each in short transactions, where
// nothing reads it, and then puts those that came whole in force in one. So a feed that fails, or a sync
// that is killed, changes no advisory, and other work goes on beside it. Stored SBOMs are then matched again.
type Syncer struct {
	DB   *store.DB
	Gate *tools.Gate
	config.Advisories
	Public Addresses
	// Client downloads the feeds. Nil means [http.DefaultClient].
	Client *http.Client
	// Given is a folder or a mirror for [Syncer.Sync] to use in place of the settings.
	// Later fetches go there too, unless the settings name a source.
	Given string
	// Force loads a feed again although it is unchanged, has lost most of its records, or has many that cannot be read.
	Force bool
	// Progress, if set, hears how far each stage has come. total is -1 if it is not known.
	Progress func(stage string, done, total int64)
}

// Synced is what came of a sync. Every feed that is not among Loaded has the advisories that it had.
type Synced struct {
	Loaded    scan.Feeds `json:"loaded"`
	Unchanged scan.Feeds `json:"unchanged"`
	// Absent names the feeds that the folder or mirror does not have.
	Absent []string          `json:"absent"`
	Failed []store.FeedFault `json:"failed"`
	// Remembered is set if later fetches will go to the folder or mirror that this sync was given.
	Remembered bool `json:"remembered,omitempty"`
	Rescanned
}

// Usable gives the feeds that the sync has found to be good.
func (s Synced) Usable() scan.Feeds { return slices.Concat(s.Loaded, s.Unchanged) }

// feedState is what is stored of the feeds at one moment.
type feedState struct {
	now        time.Time
	inForce    map[string]store.Feed
	attempts   map[string]store.FeedAttempt
	held       []string
	remembered string
}

func (s Syncer) state(ctx context.Context) (state feedState, err error) {
	err = s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		state.now = tx.Now
		if state.inForce, err = feedsByName(tx); err != nil {
			return err
		}
		if state.attempts, err = tx.FeedAttempts(); err != nil {
			return err
		}
		if state.held, err = tx.HeldFeeds(); err != nil {
			return err
		}
		state.remembered, err = tx.FeedSource()
		return err
	})
	return state, err
}

func feedsByName(tx *store.Tx) (map[string]store.Feed, error) {
	feeds, _, err := tx.Feeds()
	byName := map[string]store.Feed{}
	for _, f := range feeds {
		byName[f.Name] = f
	}
	return byName, err
}

func (state feedState) hasOSV() bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(state.inForce)), isOSV)
}

// Sync syncs every feed that is wanted, for the caller in ctx. It waits for any other sync of them to end.
// A feed that fails is no error, and is named in the result.
func (s Syncer) Sync(ctx context.Context) (Synced, error) {
	state, err := s.state(ctx)
	if err != nil {
		return Synced{}, err
	}
	// Whoever begins with a folder or a mirror is not sent to the public addresses, however this sync ends.
	if s.Given != "" && !state.hasOSV() && tools.CallerFrom(ctx).Role >= tools.Admin {
		if err := s.remember(ctx); err != nil {
			return Synced{}, err
		}
	}
	if err := s.checkSource(state); err != nil {
		return Synced{}, err
	}
	sources, err := s.everyWanted(ctx, state, "")
	if err != nil {
		return Synced{}, err
	}
	remembered := false
	synced, err := s.run(ctx, sources, func(outcomes []Outcome) error {
		// A source that gives no advisories, such as a folder with KEV alone, does not replace one that has.
		worked := func(o Outcome) bool { return o.Cause == "" && (isOSV(o.Feed) || !state.hasOSV()) }
		if !slices.ContainsFunc(outcomes, worked) {
			return nil
		}
		remembered = s.Given != "" && s.From == ""
		return s.remember(ctx)
	})
	synced.Remembered = remembered
	return synced, err
}

// checkSource refuses a folder or mirror that cannot be what was meant.
func (s Syncer) checkSource(state feedState) error {
	base := s.Given
	if s.OSV+s.KEV+s.EPSS == "" {
		base = cmp.Or(base, s.From)
	}
	if base == "" {
		return nil
	}
	if isAddress(base) {
		_, err := parseAddress(base)
		return err
	}
	if _, err := os.ReadDir(base); err != nil {
		return err
	}
	has := func(feed string) bool { return len(inFolder(base, feed).files) > 0 }
	switch hasRatings := has(sbom.KEV) || has(sbom.EPSS); {
	case slices.ContainsFunc(sbom.Feeds(), has), hasRatings && state.hasOSV():
		return nil
	case hasRatings:
		return fmt.Errorf("%s has no OSV file such as Maven/%s, and KEV and EPSS alone match nothing", base, osvFile)
	}
	return fmt.Errorf("%s has no advisories; it should hold files such as Maven/%s, %s and %s",
		base, osvFile, kevFile, epssFile)
}

// everyWanted finds the feeds of a whole sync: those that are loaded, those that the settings list or else
// that SBOMs have needed, and all that a source has if it may not be there to be asked later.
func (s Syncer) everyWanted(ctx context.Context, state feedState, remembered string) ([]source, error) {
	var used []string
	err := s.DB.Read(ctx, func(tx *store.Tx) (err error) {
		used, _, err = tx.FeedsInUse(0)
		return err
	})
	if err != nil {
		return nil, err
	}
	_, needsPassword, err := storable(s.Given)
	if err != nil {
		return nil, err
	}
	var sources []source
	for _, name := range slices.Concat(sbom.Feeds(), ratingFeeds) {
		from := s.sourceOf(name, remembered)
		_, loaded := state.inForce[name]
		_, tried := state.attempts[name]
		switch {
		case loaded, !isOSV(name), slices.Contains(s.Ecosystems, name):
		case len(s.Ecosystems) > 0:
			continue
		case tried, slices.Contains(used, name):
		case len(from.files) > 0, needsPassword:
			from.spare = true
		default:
			continue
		}
		sources = append(sources, from)
	}
	return sources, nil
}

// remember notes what the sync was given, if anything, for the fetches that nobody asks for.
func (s Syncer) remember(ctx context.Context) error {
	from, _, err := storable(s.Given)
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error { return tx.SetFeedSource(from) })
}

// run waits until the feeds are free, and syncs them. staged, if set, hears of the outcomes before they take effect.
func (s Syncer) run(ctx context.Context, sources []source, staged func([]Outcome) error) (Synced, error) {
	for {
		synced, err := s.try(ctx, sources, staged)
		if !errors.Is(err, store.ErrFeedHeld) {
			return synced, err
		}
		if err := s.wait(ctx); err != nil {
			return synced, err
		}
	}
}

// wait gives another sync some time.
func (s Syncer) wait(ctx context.Context) error {
	s.progress("Waiting for another sync")(0, -1)
	return tools.Sleep(ctx, 250*time.Millisecond)
}

// try syncs the feeds, or returns [store.ErrFeedHeld].
func (s Syncer) try(ctx context.Context, sources []source, staged func([]Outcome) error) (Synced, error) {
	sync, err := s.begin(ctx, sources)
	if err != nil {
		return Synced{}, err
	}
	synced, err := s.syncHeld(ctx, sync, sources, staged)
	if err != nil {
		s.abandon(context.WithoutCancel(ctx), sync, err)
		return synced, fmt.Errorf("%w; the advisories are as they were", err)
	}
	if synced.Rescanned, err = s.CatchUp(ctx); err != nil {
		return synced, fmt.Errorf("the advisories are loaded, but not every SBOM has been matched with them yet: %w", err)
	}
	return synced, s.sweep(ctx)
}

func (s Syncer) begin(ctx context.Context, sources []source) (int, error) {
	start := SyncStart{Feeds: tools.Convert(sources, func(from source) string { return from.feed })}
	if base := cmp.Or(s.Given, s.From); base != "" {
		start.From = shown(base)
	}
	// Looking first keeps a long wait out of the audit log.
	state, err := s.state(ctx)
	if err != nil {
		return 0, err
	}
	if slices.ContainsFunc(start.Feeds, func(name string) bool { return slices.Contains(state.held, name) }) {
		return 0, store.ErrFeedHeld
	}
	begun, err := tools.Value[Begun](s.Gate.Call(ctx, card.NewRequest("begin_sync", start)))
	if refusal, ok := errors.AsType[*tools.Refusal](err); ok && refusal.Code == tools.Conflict {
		return 0, store.ErrFeedHeld
	}
	return begun.Sync, err
}

// syncHeld stages the feeds that a sync holds, and puts them in force.
func (s Syncer) syncHeld(ctx context.Context, sync int, sources []source, staged func([]Outcome) error) (Synced, error) {
	ctx, stop := s.keepHold(ctx, sync)
	defer stop()
	if err := s.sweep(ctx); err != nil { // what a killed sync has left
		return Synced{}, err
	}
	state, err := s.state(ctx)
	if err != nil {
		return Synced{}, err
	}
	end := SyncEnd{Sync: sync, Feeds: []Outcome{}, Force: s.Force}
	for _, from := range sources {
		outcome, err := s.stage(ctx, sync, from, state.inForce[from.feed])
		if err != nil {
			return Synced{}, err
		}
		if outcome.State != StateAbsent || !from.spare {
			end.Feeds = append(end.Feeds, outcome)
		}
	}
	if staged != nil {
		if err := staged(end.Feeds); err != nil {
			return Synced{}, err
		}
	}
	return tools.Value[Synced](s.Gate.Call(ctx, card.NewRequest("finish_sync", end)))
}

// keepHold renews a sync's hold until it is stopped. The context that it returns ends if the hold is lost.
func (s Syncer) keepHold(ctx context.Context, sync int) (_ context.Context, stop func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stopped := make(chan struct{})
	go func() {
		defer close(stopped)
		for tools.Sleep(ctx, store.HoldLength/5) == nil {
			err := s.DB.Write(ctx, func(tx *store.Tx) error { return tx.RenewHold(sync) })
			if errors.Is(err, store.ErrOvertaken) {
				cancel(err)
			}
		}
	}()
	return ctx, func() {
		cancel(nil)
		<-stopped
	}
}

// abandon ends a sync that cannot finish. If that fails too, its hold runs out. The next sync deletes its rows.
func (s Syncer) abandon(ctx context.Context, sync int, cause error) {
	_ = s.DB.Write(ctx, func(tx *store.Tx) error { return tx.EndSync(sync) })
	_ = s.Gate.Deny(ctx, "finish_sync", tools.Refuse(tools.Unavailable, "%v", cause)) // for the audit record
}

func (s Syncer) sweep(ctx context.Context) error {
	return inSteps(ctx, func() (more bool, err error) {
		err = s.DB.Write(ctx, func(tx *store.Tx) error {
			more, err = tx.Sweep()
			return err
		})
		return more, err
	})
}

// inSteps rests between writes. SQLite has no queue for its lock, so another process gets it only by finding it free.
func inSteps(ctx context.Context, step func() (more bool, err error)) error {
	for {
		began := time.Now()
		if more, err := step(); err != nil || !more {
			return err
		}
		if err := tools.Sleep(ctx, time.Since(began)); err != nil {
			return err
		}
	}
}

func (s Syncer) progress(stage string) func(done, total int64) {
	return func(done, total int64) {
		if s.Progress != nil {
			s.Progress(stage, done, total)
		}
	}
}
