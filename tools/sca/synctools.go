package sca

import (
	"errors"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/scan"
)

// SyncStart is the arguments of begin_sync.
type SyncStart struct {
	// From is for the audit record.
	From  string   `json:"from,omitempty" max:"5000"`
	Feeds []string `json:"feeds"`
}

// Begun numbers a sync.
type Begun struct {
	Sync int `json:"sync"`
}

var beginSync = tools.Define(tools.Tool[SyncStart, Begun]{
	Name:        "begin_sync",
	Description: "Begin a sync of some feeds of advisories, unless another is working on one of them.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         runBeginSync,
})

func runBeginSync(c *tools.Context, in SyncStart) (Begun, error) {
	sync, err := c.BeginSync(in.Feeds)
	if errors.Is(err, store.ErrFeedHeld) {
		return Begun{}, tools.Refuse(tools.Conflict, "Another sync is under way.")
	}
	return Begun{sync}, err
}

// SyncEnd is the arguments of finish_sync.
type SyncEnd struct {
	Sync  int       `json:"sync"`
	Feeds []Outcome `json:"feeds"`
	// Force is for the audit record.
	Force bool `json:"force,omitempty"`
}

// A State is what came of fetching one feed.
type State string

// The states.
const (
	StateLoaded    State = "loaded"
	StateUnchanged State = "unchanged"
	StateAbsent    State = "absent"
	StateFailed    State = "failed"
)

// An Outcome is one feed's part in a sync.
type Outcome struct {
	Feed  string `json:"feed"`
	State State  `json:"state" enum:"loaded,unchanged,absent,failed"`
	// Source is a digest of where it was looked for.
	Source string `json:"source"`
	// Load has the staged rows of one that is loaded.
	Load int `json:"load,omitempty"`
	// Unattended marks an unchanged file that nobody keeps up to date, which therefore goes on ageing.
	Unattended bool `json:"unattended,omitempty"`
	// Cause is set for one that is absent or has failed.
	Cause string `json:"cause,omitempty" max:"5000"`
}

var finishSync = tools.Define(tools.Tool[SyncEnd, Synced]{
	Name:        "finish_sync",
	Description: "Put the feeds that a sync has staged in force, and note those that failed.",
	Class:       tools.Local,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         runFinishSync,
})

func runFinishSync(c *tools.Context, in SyncEnd) (Synced, error) {
	out := Synced{Loaded: scan.Feeds{}, Unchanged: scan.Feeds{}, Absent: []string{}, Failed: []store.FeedFault{}}
	err := c.RenewHold(in.Sync)
	if errors.Is(err, store.ErrOvertaken) {
		return out, tools.Refuse(tools.Conflict, "It was stalled for too long, and another sync has begun since")
	}
	if err != nil {
		return out, err
	}
	inForce, err := feedsByName(c.Tx)
	if err != nil {
		return out, err
	}
	attempts, err := c.FeedAttempts()
	if err != nil {
		return out, err
	}
	for _, outcome := range in.Feeds {
		attempt := outcome.after(attempts[outcome.Feed], c)
		if err := c.SaveFeedAttempt(outcome.Feed, attempt); err != nil {
			return out, err
		}
		if err := out.apply(c, outcome, inForce[outcome.Feed], attempt.Fault); err != nil {
			return out, err
		}
	}
	out.Loaded, out.Unchanged = out.Loaded.Brief(), out.Unchanged.Brief()
	return out, c.EndSync(in.Sync)
}

// after gives the attempt that o is. A fault lasts from its first try until one succeeds.
func (o Outcome) after(last store.FeedAttempt, c *tools.Context) store.FeedAttempt {
	next := store.FeedAttempt{At: c.Now, Source: o.Source}
	if o.Cause == "" {
		return next
	}
	next.Fault = &store.FeedFault{Feed: o.Feed, Cause: o.Cause, Absent: o.State == StateAbsent, Since: c.Now}
	next.Failures = 1
	if last.Fault != nil && last.Fault.Absent == next.Fault.Absent {
		next.Fault.Since, next.Failures, next.Told = last.Fault.Since, last.Failures+1, last.Told
	}
	return next
}

// apply makes one outcome take effect, and adds it to s.
func (s *Synced) apply(c *tools.Context, o Outcome, inForce store.Feed, fault *store.FeedFault) error {
	switch o.State {
	case StateLoaded:
		load, err := c.FindLoad(o.Load)
		if err != nil {
			return err
		}
		load.Feed.SyncedAt = c.Now
		s.Loaded = append(s.Loaded, load.Feed)
		return c.PutInForce(load.Feed)
	case StateUnchanged:
		if !o.Unattended {
			inForce.SyncedAt = c.Now
		}
		s.Unchanged = append(s.Unchanged, inForce)
		return c.UpdateFeed(inForce)
	case StateAbsent:
		s.Absent = append(s.Absent, o.Feed)
	case StateFailed:
		s.Failed = append(s.Failed, *fault)
	}
	return nil
}
