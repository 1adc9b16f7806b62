package sca

import (
	"slices"
	"strings"

	"prodsec/store"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// SyncedCard says what a sync has done.
func SyncedCard(l card.Layout, r Synced) card.Card {
	usable := r.Usable()
	c := card.Card{Mark: card.Done, Title: "Advisories synced", Footer: card.Text{card.Plain(scan.FeedDates(l, usable))}}
	switch {
	case len(usable) == 0:
		c.Mark, c.Title = card.Missing, "No advisories synced"
	case len(r.Failed) > 0:
		c.Mark, c.Title = card.Warning, "Advisories partly synced"
	}
	c.Add("Failed, and so left as they were", card.Lines(r.Failed, scan.FaultLine)...)
	c.Add("", slices.Concat(
		card.Lines(r.Loaded, func(f store.Feed) card.Line {
			return card.NewLine(card.Bullet, card.Plain(f.Name+": "+card.Count(f.Records, "record")))
		}),
		card.Lines(r.Unchanged, func(f store.Feed) card.Line { return card.NewLine(card.Bullet, card.Plain(f.Name+": unchanged")) }),
		scan.Unreadable(usable),
	)...)
	if len(r.Absent) > 0 {
		c.Add("", card.NewLine(card.Warning, card.Plain("Not there, and so left as they were: "+strings.Join(r.Absent, ", ")+".")))
	}
	if len(usable) > 0 && !slices.ContainsFunc(usable, store.Feed.IsOSV) {
		c.Add("", card.NewLine(card.None, card.Plain("Each ecosystem's advisories are fetched when an SBOM first needs them.")))
	}
	if r.Remembered {
		c.Add("", card.NewLine(card.None, card.Plain("Later fetches go to the same place, until you sync from another.")))
	}
	if r.SBOMs > 0 {
		matched := card.Count(r.SBOMs, "stored SBOM") + " matched again; "
		c.Add("", card.NewLine(card.None, card.Plain(matched+card.Count(r.Alerted, "assessment")+" with news for the owners.")))
	}
	return c
}

// FailingFeedsCard tells the admins of feeds that cannot be synced.
func FailingFeedsCard(l card.Layout, faults []store.FeedFault) card.Card {
	c := card.Card{Mark: card.Warning, Title: card.Count(len(faults), "feed") + " of advisories cannot be synced"}
	c.Add("", card.Lines(faults, scan.FaultLine)...)
	c.Add("", card.NewLine(card.None, card.Plain("Each keeps the data that it had, so new vulnerabilities may be missed. "+
		"An SBOM whose feed has never been loaded cannot be assessed.")))
	c.Footer = card.Text{
		card.Plain("Fix the cause, or set another address under advisories in prodsec.yaml. I will keep trying, and "),
		card.Code("prodsec advisories sync"), card.Plain(" tries at once. I will not write about this again."),
	}
	return c
}
