package sca

import (
	"errors"
	"time"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

type finishRequest struct {
	Sync  int       `json:"sync"`
	Feeds []outcome `json:"feeds"`
	// Force is for the audit record.
	Force bool `json:"force,omitempty"`
}

// An outcome says how the sync of one feed went.
type outcome struct {
	Feed  string       `json:"feed"`
	State outcomeState `json:"state" enum:"loaded,unchanged,absent,failed"`
	// Source is a digest of where the sync looked for the feed.
	Source string `json:"source"`
	// Load is the number of the staged rows, if the feed was loaded.
	Load int `json:"load,omitempty"`
	// Unattended marks an unchanged file that nobody keeps up to date. The feed's sync date does not advance.
	Unattended bool `json:"unattended,omitempty"`
	// Cause is set if the feed is absent or has failed.
	Cause string `json:"cause,omitempty" max:"5000"`
}

type outcomeState string

const (
	stateLoaded    outcomeState = "loaded"
	stateUnchanged outcomeState = "unchanged"
	stateAbsent    outcomeState = "absent"
	stateFailed    outcomeState = "failed"
)

var finishSync = tools.Define(tools.Tool[finishRequest, Synced]{
	Name:        "finish_sync",
	Description: "Put the feeds that a sync has staged in force, and note those that failed.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         finish,
})

func finish(c *tools.Context, in finishRequest) (Synced, error) {
	err := c.RenewFeedLease(in.Sync)
	if errors.Is(err, store.ErrFeedLeaseLost) {
		return Synced{}, tools.Refuse(tools.Conflict, "It was stalled for too long, and another sync has begun since")
	}
	if err != nil {
		return Synced{}, err
	}
	inForce, err := feedsByName(c.Tx)
	if err != nil {
		return Synced{}, err
	}
	attempts, err := c.FeedAttempts()
	if err != nil {
		return Synced{}, err
	}

	out := Synced{Loaded: scan.Feeds{}, Unchanged: scan.Feeds{}, Absent: []string{}, Failed: []store.FeedFault{}}
	for _, o := range in.Feeds {
		attempt := o.attempt(attempts[o.Feed], c.Now)
		if err := c.SaveFeedAttempt(o.Feed, attempt); err != nil {
			return Synced{}, err
		}
		if err := out.apply(c, o, inForce[o.Feed], attempt.Fault); err != nil {
			return Synced{}, err
		}
	}
	if err := c.EndSync(in.Sync); err != nil {
		return Synced{}, err
	}

	out.Loaded = out.Loaded.Brief()
	out.Unchanged = out.Unchanged.Brief()
	return out, nil
}

// attempt returns the record of o, given the record of the try before it. A fault lasts until a try succeeds.
func (o outcome) attempt(last store.FeedAttempt, now time.Time) store.FeedAttempt {
	next := store.FeedAttempt{At: now, Source: o.Source}
	if o.Cause == "" {
		return next
	}

	next.Fault = &store.FeedFault{Feed: o.Feed, Cause: o.Cause, Absent: o.State == stateAbsent, Since: now}
	next.Failures = 1
	if last.Fault != nil && last.Fault.Absent == next.Fault.Absent {
		next.Fault.Since = last.Fault.Since
		next.Failures = last.Failures + 1
		next.Told = last.Told
	}
	return next
}

// apply makes one outcome take effect, and adds it to s.
func (s *Synced) apply(c *tools.Context, o outcome, inForce store.Feed, fault *store.FeedFault) error {
	switch o.State {
	case stateLoaded:
		load, err := c.FindLoad(o.Load)
		if err != nil {
			return err
		}
		load.Feed.SyncedAt = c.Now
		s.Loaded = append(s.Loaded, load.Feed)
		return c.PutInForce(load.Feed)
	case stateUnchanged:
		if !o.Unattended {
			inForce.SyncedAt = c.Now
		}
		s.Unchanged = append(s.Unchanged, inForce)
		return c.UpdateFeed(inForce)
	case stateAbsent:
		s.Absent = append(s.Absent, o.Feed)
	case stateFailed:
		s.Failed = append(s.Failed, *fault)
	}
	return nil
}
