package sca

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"unicode"

	"prodsec/rules/sbom"
	"prodsec/rules/secret"
	"prodsec/store"
)

// stage fetches one feed and, if it has changed, stages its rows. earlier is the feed in force, or the zero Feed.
// A fault of the feed is part of the outcome; an error ends the whole sync.
func (s Syncer) stage(ctx context.Context, sync int, from source, earlier store.Feed) (Outcome, error) {
	outcome := Outcome{Feed: from.feed, Source: from.fingerprint()}
	load, err := s.loadIfChanged(ctx, sync, from, earlier)
	if err != nil && from.second != nil {
		first := err
		if load, err = s.loadIfChanged(ctx, sync, *from.second, earlier); err != nil {
			err = fmt.Errorf("%w; %w", first, err)
		}
	}
	switch {
	case ctx.Err() != nil:
		return outcome, context.Cause(ctx)
	case errors.Is(err, store.ErrOvertaken):
		return outcome, store.ErrOvertaken
	case errors.As(err, new(absence)):
		outcome.State, outcome.Cause = StateAbsent, causeOf(err)
	case err != nil:
		outcome.State, outcome.Cause = StateFailed, causeOf(err)
	case load == earlier.Load:
		outcome.State, outcome.Unattended = StateUnchanged, from.unattended
	default:
		outcome.State, outcome.Load = StateLoaded, load
	}
	return outcome, nil
}

// loadIfChanged returns the load that has the source's rows, which is the one in force if they have not changed.
func (s Syncer) loadIfChanged(ctx context.Context, sync int, from source, earlier store.Feed) (int, error) {
	var load store.Load
	if earlier.IsCurrent() && !s.Force {
		err := s.DB.Read(ctx, func(tx *store.Tx) (err error) {
			load, err = tx.FindLoad(earlier.Load)
			return err
		})
		if err != nil {
			return 0, err
		}
	}
	client := cmp.Or(s.Client, http.DefaultClient)
	got, err := from.fetch(ctx, client, load.Origin, s.progress("Fetching "+from.feed))
	defer got.close()
	if err != nil {
		return 0, err
	}
	if got.origin.Digest != load.Origin.Digest {
		l := loader{db: s.DB, sync: sync, earlier: earlier, progress: s.progress("Loading " + from.feed)}
		l.feed = store.Feed{Name: from.feed, Format: sbom.AdvisoryFormat}
		err := l.load(ctx, got.files)
		if err == nil && !s.Force {
			err = checkWhole(from, earlier, l.feed)
		}
		if err != nil {
			return 0, fmt.Errorf("%s: %w", from.label, err)
		}
		load.Feed = l.feed
	}
	load.Origin = got.origin
	return load.Feed.Load, s.DB.Write(ctx, func(tx *store.Tx) error { return tx.SaveLoad(load) })
}

// checkWhole refuses what looks like a bad copy, which would clear findings.
func checkWhole(from source, earlier, staged store.Feed) error {
	const large = 100
	if staged.Unreadable > max(1, staged.Records/100) {
		return fmt.Errorf("%d of its records cannot be read, such as %s. To take the rest, sync with --force",
			staged.Unreadable, staged.FirstUnreadable)
	}
	// A folder may have any number of EPSS files, so its count says nothing.
	counted := from.feed != sbom.EPSS || from.address != ""
	if counted && earlier.Records >= large && staged.Records < earlier.Records/2 {
		return fmt.Errorf("it would go from %d records to %d. If that is right, sync with --force",
			earlier.Records, staged.Records)
	}
	return nil
}

// causeOf makes one bounded line of an error that may quote a file, with nothing in it that looks like a secret.
func causeOf(err error) string {
	text := strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, fmt.Sprintf("%.800s", err))
	return secret.Mask(text, secret.Find(text))
}
