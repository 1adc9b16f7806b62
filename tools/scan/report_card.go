package scan

import (
	"strings"

	"github.com/dustin/go-humanize/english"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/tools"
	"prodsec/tools/card"
)

const notScanned = "NOT SCANNED"

// SummaryCard shows a product's report, with the findings to deal with first.
func SummaryCard(l card.Layout, v tools.ProductVersion, r Report) card.Card {
	c := ReportCard(l, r, v.Title(), "First to deal with", FindingLines(l, r.Findings))
	if r.Counts.Open+r.Counts.Cleared > 0 {
		c.Actions = append(c.Actions, FindingsButton("All findings", FindingsRef(v), ""))
	}
	return c
}

// ReportCard shows a report on the named product. The caller draws the findings, which go under the heading.
func ReportCard(l card.Layout, r Report, name, heading string, findings []card.Line) card.Card {
	if r.SBOM == nil {
		const text = "It has no SBOM that was submitted as a file, so nothing is known of what it ships."
		c := card.Card{Mark: card.Warning, Title: card.Join(notScanned, name)}
		c.Add("", card.PlainLine(text))
		return c
	}

	mark, title := headline(r)
	c := card.Card{
		Mark:     mark,
		Title:    card.Join(title, name),
		Subtitle: card.Text{card.Plain(describeSources(r))},
		Footer:   card.Text{card.Plain(FeedDates(l, r.Advisories))},
	}
	overview := append([]card.Line{countsLine(r)}, warningLines(r)...)
	c.Add("", overview...)
	c.Add("Scopes", scopeLines(r.Scopes)...)
	c.Add(heading, findings...)
	c.Add("Not assessed, so not known to be clean", card.Lines(r.Gaps, gapLine)...)
	return c
}

// headline gives a green mark only if every component was assessed, and no finding is open.
func headline(r Report) (card.Mark, string) {
	open := english.Plural(r.Counts.Open, "known vulnerability", "known vulnerabilities")
	switch {
	case r.Counts.Blocking > 0:
		return card.Stop, open
	case r.Counts.Open > 0:
		return card.Warning, open
	case !r.Scanned:
		return card.Warning, notScanned
	case r.Unassessed() > 0:
		return card.Warning, "None found in the components that were assessed"
	default:
		return card.Done, "No open vulnerability is known"
	}
}

func describeSources(r Report) string {
	if len(r.Scopes) > 1 {
		return card.Count(len(r.Scopes), "SBOM") + ofVersion(r.SBOM.Version)
	}
	return DescribeSource(*r.SBOM)
}

// DescribeSource names an SBOM: "SBOM EVD-022 of version 4.2, accepted", and then its scope, file and format.
func DescribeSource(s Source) string {
	state := describeReview(s.Review)
	if s.EvidenceID != "" {
		state = "SBOM " + s.EvidenceID + ofVersion(s.Version) + ", " + state
	}
	return card.Join(state, InScope(s.Scope), card.Clip(s.File, 80), s.Format)
}

func ofVersion(version string) string {
	if version == "" {
		return ""
	}
	return " of version " + version
}

func describeReview(review rules.Review) string {
	switch review {
	case rules.ReviewPending:
		return "not reviewed yet"
	case rules.ReviewAccepted:
		return "accepted"
	case rules.ReviewRejected:
		return "rejected"
	default:
		return ""
	}
}

func countsLine(r Report) card.Line {
	var counts []string
	add := func(n int, what string) {
		if n > 0 {
			counts = append(counts, card.Number(n)+" "+what)
		}
	}
	add(r.Counts.Exploited, "known to be exploited")
	for _, severity := range []rules.Severity{rules.Critical, rules.High, rules.Medium, rules.Low, rules.Unrated} {
		add(r.Counts.BySeverity[severity], string(severity))
	}
	add(r.Counts.Cleared, "more settled by triage")

	line := card.Line{Note: card.Join(counts...)}
	if r.Counts.Blocking > 0 {
		line.Text = card.Text{card.Strong(card.Number(r.Counts.Blocking) + " blocking sign-off."), card.Plain(" ")}
	}
	assessed := r.Components - r.Unassessed()
	line.Text = append(line.Text, card.Plain(AssessedShare(assessed, r.Components)))
	return line
}

// warningLines say why a report may be incomplete or out of date.
func warningLines(r Report) []card.Line {
	var lines []card.Line
	warn := func(text string) { lines = append(lines, card.WarningLine(text)) }

	if len(r.Earlier) > 0 {
		warn("The findings of the earlier " + firstFew(r.Earlier, 3) +
			" stand until a reviewer accepts a newer one of the same scope.")
	}
	if r.Shortfall != "" && r.Scanned {
		subject := "it"
		if len(r.Scopes) > 1 {
			subject = "one scope"
		}
		warn("Where an SBOM is required, " + subject + " is not enough for a sign-off: " + r.Shortfall + ".")
	}
	if r.Stale {
		warn("It has yet to be matched with the latest advisories.")
	}
	if awaited := awaitedFeeds(r); len(awaited) > 0 {
		warn("The advisories for " + strings.Join(awaited, ", ") + " are not loaded yet. " +
			"The bot fetches them as soon as it can, and tells the owners if anything blocks.")
	}
	if r.Advisories.HasOSV() && !r.Advisories.Has(sbom.KEV) {
		warn("CISA's KEV list is not loaded, so none can be marked as known to be exploited.")
	}
	return append(lines, FeedWarnings(r.Advisories, r.FeedFaults, r.AsOf)...)
}

func gapLine(g Gap) card.Line {
	reason := string(g.Reason)
	if g.Ecosystem != "" {
		reason = "no advisories for " + card.Clip(g.Ecosystem, 40)
	}
	line := card.NewLine(card.Question, card.Plain(card.Count(g.Count, "component")+": "+reason))
	line.Note = card.Clip(card.AndMore(g.Examples, g.Count), 250)
	return line
}

// firstFew lists at most limit names, and counts the others.
func firstFew(names []string, limit int) string {
	return card.AndMore(names[:min(len(names), limit)], len(names))
}
