package release

// This file warns owners before an acceptance ends or a test finding falls due.

import (
	"context"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/store/codec"
	"prodsec/tools"
	"prodsec/tools/card"
)

const (
	// warnWithin is how near a date must be to cause a warning.
	warnWithin = 7 * rules.Day
	// warnAhead is how far a warning looks, so that dates on following days do not each cause one.
	warnAhead = 2 * warnWithin

	deadlinesAction = "deadlines_near"
)

// A deadline is when some findings will begin to count against a version.
type deadline struct {
	// since is when it was set.
	at, since    time.Time
	count        int
	isAcceptance bool
}

// deadlinesOf lists the dates of f's version that are within [warnAhead].
// It leaves out the dates to fix findings that block already.
func deadlinesOf(c *tools.Context, f rules.Facts) []deadline {
	if f.Assessment.IsOver() {
		return nil
	}
	var all []deadline
	for _, t := range f.Tests {
		state := t.StateAt(c.Now)
		due := c.Policy.Tests.Due(t.Severity, t.FoundOn)
		if state == rules.FindingAccepted {
			all = append(all, deadline{at: t.Until, since: t.ChangedAt, count: t.Count, isAcceptance: true})
		}
		if state == rules.FindingOpen && !due.IsZero() && !c.Policy.Tests.Blocks(t.Severity) {
			all = append(all, deadline{at: due.Add(rules.Day), since: t.FoundOn, count: t.Count})
		}
	}
	for _, finding := range c.Policy.Blocking(f, c.Now.Add(warnAhead)) {
		if triage := f.Triages.On(finding); triage.Clears(c.Now) {
			all = append(all, deadline{at: triage.Until, since: triage.Decided.At, count: 1, isAcceptance: true})
		}
	}
	return slices.DeleteFunc(all, func(d deadline) bool { return !d.at.After(c.Now) || d.at.Sub(c.Now) > warnAhead })
}

// uncovered returns the deadlines that a warning at warnedAt did not tell of.
func uncovered(all []deadline, warnedAt time.Time) []deadline {
	wasCovered := func(d deadline) bool { return !d.since.After(warnedAt) && !d.at.After(warnedAt.Add(warnAhead)) }
	return slices.DeleteFunc(slices.Clone(all), wasCovered)
}

func needsWarning(all []deadline, warnedAt, now time.Time) bool {
	return slices.ContainsFunc(uncovered(all, warnedAt), func(d deadline) bool { return d.at.Sub(now) <= warnWithin })
}

var warnOfDeadlines = tools.Define(tools.Tool[tools.Products, struct{}]{
	Name:        "warn_of_deadlines",
	Description: "Warn the owners of these products of acceptances that end soon, and findings that fall due soon.",
	Class:       tools.Direct,
	Needs:       tools.Admin,
	Changes:     true,
	Run:         warnAll,
})

func warnAll(c *tools.Context, in tools.Products) (struct{}, error) {
	for _, id := range in.ProductIDs {
		if err := warn(c, id); err != nil {
			return struct{}{}, err
		}
	}
	return struct{}{}, nil
}

// A warning is what decides whether a product's owners are to be warned.
type warning struct {
	// lastAt is zero if they have never been.
	lastAt time.Time
	active []rules.Facts
}

func warningOf(c *tools.Context, productID string) (warning, error) {
	var w warning
	err := c.Together(
		store.Into(&w.lastAt, func() (time.Time, error) { return c.LastEventTime(productID, deadlinesAction) }),
		store.Into(&w.active, func() ([]rules.Facts, error) { return c.ActiveOf(productID) }))
	return w, err
}

func (w warning) isDue(c *tools.Context) bool {
	isDue := func(f rules.Facts) bool { return needsWarning(deadlinesOf(c, f), w.lastAt, c.Now) }
	return slices.ContainsFunc(w.active, isDue)
}

// warn records one event for each version that has dates ahead, since the next warning will take them all as covered.
func warn(c *tools.Context, productID string) error {
	w, err := warningOf(c, productID)
	if err != nil || !w.isDue(c) {
		return err
	}

	revision := 0
	for _, f := range w.active {
		left := uncovered(deadlinesOf(c, f), w.lastAt)
		if len(left) == 0 {
			continue
		}
		f.Product.Revision = max(f.Product.Revision, revision) // the last version may have added to the history
		if err := c.RecordEvent(&f, c.Act(""), deadlinesNearOf(c, f, left)); err != nil {
			return err
		}
		if err := c.NotifyOwners(f.Product); err != nil {
			return err
		}
		revision = f.Product.Revision
	}
	return nil
}

// CheckDeadlines warns the owners who have a date within a week. A quiet check leaves no audit record.
func CheckDeadlines(ctx context.Context, db *store.DB, gate *tools.Gate) error {
	due, err := store.ReadValue(ctx, db, func(tx *store.Tx) ([]string, error) {
		return productsToWarn(gate.Inspect(tx))
	})
	if err != nil {
		return err
	}
	return gate.CallForProducts(ctx, warnOfDeadlines.Name, due)
}

// nextDates has, for each active version with test findings or triages, the next moment at which time could change it.
// None of its deadlines comes before that.
var nextDates = tools.NewIndex("next dates", buildNextDates, (*codec.Coder).Time)

func buildNextDates(c *tools.Context, versions []tools.IndexedVersion) ([]time.Time, error) {
	var dates []time.Time
	for _, v := range versions {
		if !v.Active || len(v.Tests)+len(v.Triages) == 0 {
			continue
		}
		if next := c.Policy.NextChange(v.Facts, v.Verdict, c.Now); !next.IsZero() {
			dates = append(dates, next)
		}
	}
	return dates, nil
}

func productsToWarn(c *tools.Context) ([]string, error) {
	var near []string
	isNear := func(date time.Time) bool { return date.Sub(c.Now) <= warnWithin }
	err := nextDates.Each(c, func(productID string, dates []time.Time) {
		if slices.ContainsFunc(dates, isNear) {
			near = append(near, productID)
		}
	})
	if err != nil {
		return nil, err
	}

	var due []string
	for _, id := range near {
		w, err := warningOf(c, id)
		if err != nil {
			return nil, err
		}
		if w.isDue(c) {
			due = append(due, id)
		}
	}
	return due, nil
}

type deadlinesNear struct {
	Title       string `json:"title"`
	Acceptances int    `json:"acceptances"`
	FallingDue  int    `json:"falling_due"`
	// First is in the configured time zone.
	First time.Time `json:"first"`
}

func deadlinesNearOf(c *tools.Context, f rules.Facts, deadlines []deadline) deadlinesNear {
	first := slices.MinFunc(deadlines, func(a, b deadline) int { return a.at.Compare(b.at) })
	event := deadlinesNear{Title: tools.ProductVersionOf(f).Title(), First: first.at.In(c.Zone)}
	for _, d := range deadlines {
		if d.isAcceptance {
			event.Acceptances += d.count
		} else {
			event.FallingDue += d.count
		}
	}
	return event
}

func (e deadlinesNear) Describe(tools.Tense) store.Event {
	var parts []string
	if e.Acceptances > 0 {
		parts = append(parts, card.Count(e.Acceptances, "acceptance")+" of a risk will end")
	}
	if e.FallingDue > 0 {
		parts = append(parts, card.Count(e.FallingDue, "test finding")+" will fall due")
	}
	summary := "warned that in " + e.Title + ", " + strings.Join(parts, " and ") + " within two weeks. " +
		"The first date is " + tools.FormatDeadline(e.First, e.First.Location())
	return store.Event{Action: deadlinesAction, Kind: store.EventAssessment, Summary: summary}
}
