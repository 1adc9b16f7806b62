package sca

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"unicode"

	"prodsec/rules/sbom"
	"prodsec/rules/secret"
	"prodsec/store"
)

// stage fetches one feed and, if it has changed, stages its rows. earlier is the feed in force, or the zero Feed.
// A fault of the feed is part of the outcome. An error ends the whole sync.
func (s Syncer) stage(ctx context.Context, syncID int, from source, earlier store.Feed) (outcome, error) {
	o := outcome{Feed: from.feed, Source: from.fingerprint()}
	load, err := s.loadWithFallback(ctx, syncID, from, earlier)
	switch {
	case ctx.Err() != nil:
		return outcome{}, context.Cause(ctx)
	case errors.Is(err, store.ErrFeedLeaseLost):
		return outcome{}, store.ErrFeedLeaseLost
	case isAbsent(err):
		o.State = stateAbsent
		o.Cause = describeFault(err)
	case err != nil:
		o.State = stateFailed
		o.Cause = describeFault(err)
	case load == earlier.Load:
		o.State = stateUnchanged
		o.Unattended = from.unattended
	default:
		o.State = stateLoaded
		o.Load = load
	}
	return o, nil
}

func (s Syncer) loadWithFallback(ctx context.Context, syncID int, from source, earlier store.Feed) (int, error) {
	load, err := s.loadIfChanged(ctx, syncID, from, earlier)
	if err == nil || from.fallback == nil {
		return load, err
	}
	load, fallbackErr := s.loadIfChanged(ctx, syncID, *from.fallback, earlier)
	if fallbackErr != nil {
		return 0, fmt.Errorf("%w; %w", err, fallbackErr)
	}
	return load, nil
}

// loadIfChanged returns the number of the load that has the source's rows.
// That is the load in force if they have not changed.
func (s Syncer) loadIfChanged(ctx context.Context, syncID int, from source, earlier store.Feed) (int, error) {
	load, err := s.reusableLoad(ctx, earlier)
	if err != nil {
		return 0, err
	}
	client := cmp.Or(s.Client, http.DefaultClient)
	content, err := from.open(ctx, client, load.Origin, s.progress("Fetching "+from.feed))
	if err != nil {
		return 0, err
	}
	defer content.close()

	if content.origin.Digest != load.Origin.Digest {
		load.Feed, err = s.loadFiles(ctx, syncID, from, earlier, content.files)
		if err != nil {
			return 0, fmt.Errorf("%s: %w", from.label, err)
		}
	}
	load.Origin = content.origin
	if err := s.DB.Write(ctx, func(tx *store.Tx) error { return tx.SaveLoad(load) }); err != nil {
		return 0, err
	}
	return load.Feed.Load, nil
}

// reusableLoad returns the load of the feed in force, or the zero Load if the feed must be loaded again in any case.
func (s Syncer) reusableLoad(ctx context.Context, earlier store.Feed) (store.Load, error) {
	if s.Force || !earlier.IsCurrent() {
		return store.Load{}, nil
	}
	return store.ReadValue(ctx, s.DB, func(tx *store.Tx) (store.Load, error) {
		return tx.FindLoad(earlier.Load)
	})
}

// loadFiles stages the rows of a feed's files, and checks that they are complete.
func (s Syncer) loadFiles(
	ctx context.Context, syncID int, from source, earlier store.Feed, files []*os.File,
) (store.Feed, error) {
	l := loader{
		db:       s.DB,
		syncID:   syncID,
		progress: s.progress("Loading " + from.feed),
		earlier:  earlier,
		feed:     store.Feed{Name: from.feed, Format: sbom.AdvisoryFormat},
	}
	if err := l.load(ctx, files); err != nil {
		return store.Feed{}, err
	}
	if s.Force {
		return l.feed, nil
	}
	if err := checkComplete(from, earlier, l.feed); err != nil {
		return store.Feed{}, err
	}
	return l.feed, nil
}

// checkComplete refuses a feed that looks like a bad copy, because that would clear findings.
func checkComplete(from source, earlier, staged store.Feed) error {
	if staged.Unreadable > max(1, staged.Records/100) {
		return fmt.Errorf("%d of its records cannot be read, such as %s. To take the rest, sync with --force",
			staged.Unreadable, staged.FirstUnreadable)
	}

	const minRecords = 100 // a feed that is smaller than this may well lose half
	// A folder may have any number of EPSS files, so its count says nothing.
	isCountable := from.feed != sbom.EPSS || from.address != ""
	if isCountable && earlier.Records >= minRecords && staged.Records < earlier.Records/2 {
		return fmt.Errorf("it would go from %d records to %d. If that is right, sync with --force",
			earlier.Records, staged.Records)
	}
	return nil
}

// describeFault turns an error, which may quote a file, into one line of limited length.
// It masks anything that looks like a secret.
func describeFault(err error) string {
	text := fmt.Sprintf("%.800s", err)
	text = strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, text)
	return secret.Mask(text, secret.Find(text))
}
