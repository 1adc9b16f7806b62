package sca

import (
	"context"
	"slices"
	"time"

	"prodsec/rules/sbom"
	"prodsec/store"
)

// ratingFeeds rate vulnerabilities. Every other feed is from OSV, and has the advisories of one ecosystem.
var ratingFeeds = []string{sbom.KEV, sbom.EPSS}

func isOSV(feed string) bool { return store.Feed{Name: feed}.IsOSV() }

// A feedState is what is stored about the feeds at one moment.
type feedState struct {
	now      time.Time
	inForce  map[string]store.Feed
	attempts map[string]store.FeedAttempt
	// held names the feeds that a sync is working on.
	held []string
	// remembered is the folder or mirror that an earlier sync was given, or "".
	remembered string
}

func (s Syncer) readState(ctx context.Context) (feedState, error) {
	var state feedState
	if err := s.DB.Read(ctx, state.load); err != nil {
		return feedState{}, err
	}
	return state, nil
}

func (state *feedState) load(tx *store.Tx) error {
	state.now = tx.Now
	return tx.Together(
		store.Into(&state.inForce, func() (map[string]store.Feed, error) { return feedsByName(tx) }),
		store.Into(&state.attempts, tx.FeedAttempts),
		store.Into(&state.held, tx.LeasedFeeds),
		store.Into(&state.remembered, tx.FeedSource))
}

func feedsByName(tx *store.Tx) (map[string]store.Feed, error) {
	feeds, _, err := tx.Feeds()
	if err != nil {
		return nil, err
	}
	byName := map[string]store.Feed{}
	for _, f := range feeds {
		byName[f.Name] = f
	}
	return byName, nil
}

func (state feedState) hasOSV() bool {
	for name := range state.inForce {
		if isOSV(name) {
			return true
		}
	}
	return false
}

// isCurrent reports whether a feed is loaded, in the form that this release reads.
func (state feedState) isCurrent(name string) bool { return state.inForce[name].IsCurrent() }

func (state feedState) isHeld(name string) bool { return slices.Contains(state.held, name) }

// isFailing reports whether a feed's last try failed. A feed that its source does not have is not failing.
func (state feedState) isFailing(name string) bool {
	fault := state.attempts[name].Fault
	return fault != nil && !fault.Absent
}

// isBeingLoaded reports whether a feed is missing, and another sync is likely to load it.
func (state feedState) isBeingLoaded(name string) bool {
	return state.isHeld(name) && !state.isCurrent(name) && state.attempts[name].Fault == nil
}

// usedFeeds names the feeds that stored SBOMs need. Each update reads only the inventories that are new.
type usedFeeds struct {
	names         []string
	lastInventory int
}

func (u *usedFeeds) update(ctx context.Context, db *store.DB) error {
	return db.Read(ctx, func(tx *store.Tx) error {
		names, last, err := tx.FeedsInUse(u.lastInventory)
		if err != nil {
			return err
		}
		u.names = sbom.Union(u.names, names)
		u.lastInventory = last
		return nil
	})
}
