package sca

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"os"
	"slices"

	"prodsec/config"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// A Syncer loads advisories.
//
// A sync leases its feeds, so that no other sync works on them. It stages each feed in short transactions, where
// nothing reads it. Then it puts all the complete feeds in force in one transaction, and matches the stored SBOMs
// again. So a feed that fails, or a sync that is killed, changes no advisory, and other work goes on during a sync.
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
	// Force loads a feed even if it is unchanged, has lost most of its records, or has many that cannot be read.
	Force bool
	// Progress, if set, is told how far each stage has come. total is -1 if it is not known.
	Progress func(stage string, done, total int64)
}

// Synced is the result of a sync. Every feed that is not in Loaded still has the advisories that it had.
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

// Usable returns the feeds that the sync found to be good.
func (s Synced) Usable() scan.Feeds { return slices.Concat(s.Loaded, s.Unchanged) }

// Sync syncs every feed that is wanted, for the caller in ctx. It waits for any other sync of them to end.
// A feed that fails is not an error: the result names it.
func (s Syncer) Sync(ctx context.Context) (Synced, error) {
	state, err := s.readState(ctx)
	if err != nil {
		return Synced{}, err
	}
	// If the first sync is from a folder or a mirror, later fetches avoid the public addresses, even if it fails.
	isFirst := !state.hasOSV()
	if isFirst && s.Given != "" && tools.CallerFrom(ctx).Role >= tools.Admin {
		if err := s.rememberSource(ctx); err != nil {
			return Synced{}, err
		}
	}
	if err := s.checkSource(state); err != nil {
		return Synced{}, err
	}
	sources, err := s.wantedSources(ctx, state, "")
	if err != nil {
		return Synced{}, err
	}

	// A source that has no advisories, such as a folder with only KEV, does not replace one that has.
	isUseful := func(o outcome) bool { return o.Cause == "" && (isOSV(o.Feed) || isFirst) }
	remembered := false
	synced, err := s.syncWhenFree(ctx, sources, func(outcomes []outcome) error {
		if !slices.ContainsFunc(outcomes, isUseful) {
			return nil
		}
		remembered = s.Given != "" && s.From == ""
		return s.rememberSource(ctx)
	})
	if err != nil {
		return Synced{}, err
	}
	synced.Remembered = remembered
	return synced, nil
}

// checkSource refuses a folder or a mirror that is clearly a mistake.
func (s Syncer) checkSource(state feedState) error {
	base := s.Given
	if s.OSV == "" && s.KEV == "" && s.EPSS == "" {
		base = cmp.Or(base, s.From)
	}
	if base == "" {
		return nil
	}
	if isAddress(base) {
		_, err := parseAddress(base)
		return err
	}
	return checkFolder(base, state)
}

func checkFolder(dir string, state feedState) error {
	if _, err := os.ReadDir(dir); err != nil {
		return err
	}
	hasFeed := func(feed string) bool { return len(inFolder(dir, feed).files) > 0 }
	if slices.ContainsFunc(sbom.Feeds(), hasFeed) {
		return nil
	}

	if !slices.ContainsFunc(ratingFeeds, hasFeed) {
		const format = "%s has no advisories; it should hold files such as Maven/%s, %s and %s"
		return fmt.Errorf(format, dir, osvFile, kevFile, epssFile)
	}
	if !state.hasOSV() {
		return fmt.Errorf("%s has no OSV file such as Maven/%s, and KEV and EPSS alone match nothing", dir, osvFile)
	}
	return nil
}

// wantedSources finds the feeds of a whole sync. KEV, EPSS and the loaded feeds are always wanted. So are the
// ecosystems that the settings list. If they list none, the feeds that SBOMs have needed are wanted, and so is
// everything in a source that may not be available later. remembered is as for [Syncer.sourceOf].
func (s Syncer) wantedSources(ctx context.Context, state feedState, remembered string) ([]source, error) {
	var used usedFeeds
	if err := used.update(ctx, s.DB); err != nil {
		return nil, err
	}
	_, needsPassword, err := storableLocation(s.Given)
	if err != nil {
		return nil, err
	}

	var sources []source
	for _, name := range slices.Concat(sbom.Feeds(), ratingFeeds) {
		from := s.sourceOf(name, remembered)
		_, isLoaded := state.inForce[name]
		_, wasTried := state.attempts[name]

		switch {
		case isLoaded, !isOSV(name), slices.Contains(s.Ecosystems, name):
			sources = append(sources, from)
		case len(s.Ecosystems) > 0:
			continue
		case wasTried, slices.Contains(used.names, name):
			sources = append(sources, from)
		case len(from.files) > 0, needsPassword:
			from.optional = true
			sources = append(sources, from)
		}
	}
	return sources, nil
}

// rememberSource stores where this sync was told to look, for the fetches that the bot makes by itself.
func (s Syncer) rememberSource(ctx context.Context) error {
	location, _, err := storableLocation(s.Given)
	if err != nil {
		return err
	}
	return s.DB.Write(ctx, func(tx *store.Tx) error { return tx.SetFeedSource(location) })
}

// A progressFunc is told how far one stage has come. total is -1 if it is not known.
type progressFunc func(done, total int64)

func (s Syncer) progress(stage string) progressFunc {
	return func(done, total int64) {
		if s.Progress != nil {
			s.Progress(stage, done, total)
		}
	}
}
