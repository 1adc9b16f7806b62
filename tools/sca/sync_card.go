package sca

import (
	"strings"

	"prodsec/store"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// SyncedCard says what a sync has done.
func SyncedCard(l card.Layout, r Synced) card.Card {
	usable := r.Usable()
	var c card.Card
	switch {
	case len(usable) == 0:
		c = card.Card{Mark: card.Missing, Title: "No advisories synced"}
	case len(r.Failed) > 0:
		c = card.Card{Mark: card.Warning, Title: "Advisories partly synced"}
	default:
		c = card.Card{Mark: card.Done, Title: "Advisories synced"}
	}
	c.Footer = card.Text{card.Plain(scan.FeedDates(l, usable))}

	c.Add("Failed, and so left as they were", card.Lines(r.Failed, faultLine)...)
	c.Add("", usableLines(r)...)
	if len(r.Absent) > 0 {
		c.Add("", card.WarningLine("Not there, and so left as they were: "+strings.Join(r.Absent, ", ")+"."))
	}
	if len(usable) > 0 && !usable.HasOSV() {
		c.Add("", card.PlainLine("Each ecosystem's advisories are fetched when an SBOM first needs them."))
	}
	if r.Remembered {
		c.Add("", card.PlainLine("Later fetches go to the same place, until you sync from another."))
	}
	if r.SBOMs > 0 {
		matched := card.Count(r.SBOMs, "stored SBOM")
		alerted := card.Count(r.Alerted, "assessment")
		c.Add("", card.PlainLine(matched+" matched again; "+alerted+" with news for the owners."))
	}
	return c
}

func usableLines(r Synced) []card.Line {
	var texts []string
	for _, f := range r.Loaded {
		texts = append(texts, f.Name+": "+card.Count(f.Records, "record"))
	}
	for _, f := range r.Unchanged {
		texts = append(texts, f.Name+": unchanged")
	}
	return append(card.Bullets(texts), scan.UnreadableWarnings(r.Usable())...)
}

// FailingFeedsCard tells the admins about feeds that cannot be synced.
func FailingFeedsCard(_ card.Layout, faults []store.FeedFault) card.Card {
	c := card.Card{Mark: card.Warning, Title: card.Count(len(faults), "feed") + " of advisories cannot be synced"}
	c.Add("", card.Lines(faults, faultLine)...)
	c.Add("", card.PlainLine("Each keeps the data that it had, so new vulnerabilities may be missed. "+
		"An SBOM whose feed has never been loaded cannot be assessed."))
	c.Footer = card.Text{
		card.Plain("Fix the cause, or set another address under advisories in prodsec.yaml. I will keep trying, and "),
		card.Code("prodsec advisories sync"),
		card.Plain(" tries at once. I will not write about this again."),
	}
	return c
}

func faultLine(f store.FeedFault) card.Line {
	return card.NewLine(card.Missing, card.Strong(f.Feed), card.Plain("  "+card.Clip(f.Cause, 400)))
}
