package scan

import (
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools/card"
)

// staleAfter is the age at which advisories get a warning.
const staleAfter = 7 * rules.Day

// FeedDates says how old the advisories are: when they were synced, and the date of each feed's newest record.
// It also says if some are fictional.
func FeedDates(l card.Layout, feeds Feeds) string {
	fictional := ""
	if feeds.Has(sbom.Sample) {
		fictional = "The " + sbom.Sample + " packages and their advisories are fictional."
	}
	return card.Sentences(fictional, syncDates(l, feeds.synced()))
}

func syncDates(l card.Layout, feeds Feeds) string {
	if len(feeds) == 0 {
		return ""
	}
	var dates []string
	for _, f := range feeds {
		date := "undated"
		if !f.Newest.IsZero() {
			date = l.Date(f.Newest)
		}
		dates = append(dates, f.Name+" "+date)
	}
	synced := l.DateTime(feeds.oldest().SyncedAt)
	return "Advisories synced " + synced + ". Newest records: " + strings.Join(dates, ", ")
}

// FeedWarnings say which feeds are failing, incomplete or old.
func FeedWarnings(feeds Feeds, faults []store.FeedFault, now time.Time) []card.Line {
	lines := card.Lines(faults, faultWarning)
	lines = append(lines, UnreadableWarnings(feeds)...)
	if !feeds.HasOSV() {
		return lines
	}
	if oldest := feeds.synced().oldest(); now.Sub(oldest.SyncedAt) > staleAfter {
		lines = append(lines, card.WarningLine(oldest.Name+" was last synced "+card.Age(oldest.SyncedAt, now)+" ago."))
	}
	return lines
}

func faultWarning(fault store.FeedFault) card.Line {
	line := card.WarningLine(fault.Feed + " could not be synced: " + card.Clip(fault.Cause, 400))
	line.Note = "An admin can try again with prodsec advisories sync, or set another address."
	return line
}

// UnreadableWarnings has a line for each feed in which records were skipped.
func UnreadableWarnings(feeds Feeds) []card.Line {
	var lines []card.Line
	for _, f := range feeds {
		if f.Unreadable == 0 {
			continue
		}
		records := card.Count(f.Unreadable, "record")
		line := card.WarningLine(records + " of " + f.Name + " could not be read, so a finding may be missing.")
		line.Note = card.Clip(f.FirstUnreadable, 200)
		lines = append(lines, line)
	}
	return lines
}

// awaitedFeeds names the feeds that a report lacks, and that have not been tried yet.
func awaitedFeeds(r Report) []string {
	var names []string
	for _, gap := range r.Gaps {
		name := sbom.Feed(gap.Ecosystem)
		hasFailed := slices.ContainsFunc(r.FeedFaults, func(fault store.FeedFault) bool { return fault.Feed == name })
		if hasFailed || r.Advisories.Has(name) || slices.Contains(names, name) {
			continue
		}
		if slices.Contains(sbom.Feeds(), name) {
			names = append(names, name)
		}
	}
	return names
}
