package scan

import (
	"slices"
	"time"

	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools/card"
)

func FaultLine(f store.FeedFault) card.Line {
	return card.NewLine(card.Missing, card.Strong(f.Feed), card.Plain("  "+card.Clip(f.Cause, 400)))
}

// Unreadable warns of each feed that has records that were passed over.
func Unreadable(feeds []store.Feed) (lines []card.Line) {
	for _, f := range feeds {
		if f.Unreadable > 0 {
			l := card.NewLine(card.Warning, card.Plain(card.Count(f.Unreadable, "record")+" of "+f.Name+" could not be read, so a finding may be missing."))
			l.Note = card.Clip(f.FirstUnreadable, 200)
			lines = append(lines, l)
		}
	}
	return lines
}

// awaitedFeeds names the feeds that a report lacks, and that have not been tried yet.
func awaitedFeeds(r Report) (names []string) {
	accounted := map[string]bool{}
	for _, feed := range r.Advisories {
		accounted[feed.Name] = true
	}
	for _, fault := range r.FeedFaults {
		accounted[fault.Feed] = true
	}
	for _, gap := range r.Gaps {
		if name := sbom.Feed(gap.Ecosystem); !accounted[name] && slices.Contains(sbom.Feeds(), name) {
			names = append(names, name)
			accounted[name] = true
		}
	}
	return names
}

// FeedWarnings say which feeds are failing, incomplete or old.
func FeedWarnings(feeds []store.Feed, faults []store.FeedFault, now time.Time) []card.Line {
	lines := card.Lines(faults, func(f store.FeedFault) card.Line {
		l := card.NewLine(card.Warning, card.Plain(f.Feed+" could not be synced: "+card.Clip(f.Cause, 400)))
		l.Note = "An admin can try again with prodsec advisories sync, or set another address."
		return l
	})
	lines = append(lines, Unreadable(feeds)...)
	if slices.ContainsFunc(feeds, store.Feed.IsOSV) {
		oldest := slices.MinFunc(feeds, func(a, b store.Feed) int { return a.SyncedAt.Compare(b.SyncedAt) })
		if now.Sub(oldest.SyncedAt) > staleAfter {
			lines = append(lines, card.NewLine(card.Warning, card.Plain(oldest.Name+" was last synced "+card.Age(oldest.SyncedAt, now)+" ago.")))
		}
	}
	return lines
}
