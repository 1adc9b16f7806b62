package scan

import (
	"fmt"
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/rules/sbom"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// staleAfter is the age at which advisories get a warning.
const staleAfter = 7 * rules.Day

func vulnerabilities(n int) string {
	if n == 1 {
		return "1 known vulnerability"
	}
	return card.Number(n) + " known vulnerabilities"
}

// ReportCard lays out a scan around the lines of its findings. Only one that has assessed every component gets a green mark.
func ReportCard(l card.Layout, r Report, name, heading string, findings []card.Line) card.Card {
	if r.SBOM == nil {
		c := card.Card{Mark: card.Warning, Title: card.Join("NOT SCANNED", name)}
		c.Add("", card.NewLine(card.None, card.Plain("It has no SBOM that was submitted as a file, so nothing is known of what it ships.")))
		return c
	}
	left := r.Unassessed()
	c := card.Card{Mark: card.Warning, Title: card.Join(vulnerabilities(r.Counts.Open), name), Subtitle: card.Text{card.Plain(DescribeSource(*r.SBOM))}, Footer: card.Text{card.Plain(FeedDates(l, r.Advisories))}}
	if len(r.Scopes) > 1 {
		c.Subtitle = card.Text{card.Plain(strings.TrimSuffix(card.Count(len(r.Scopes), "SBOM")+" of version "+r.SBOM.Version, " of version "))}
	}
	switch {
	case r.Counts.Blocking > 0:
		c.Mark = card.Stop
	case r.Counts.Open > 0:
	case !r.Scanned:
		c.Title = card.Join("NOT SCANNED", name)
	case left > 0:
		c.Title = card.Join("None found in the components that were assessed", name)
	default:
		c.Mark, c.Title = card.Done, card.Join("No open vulnerability is known", name)
	}
	c.Add("", slices.Concat(tallyLines(r, left), caveats(r))...)
	c.Add("Scopes", scopeLines(r.Scopes)...)
	c.Add(heading, findings...)
	c.Add("Not assessed, so not known to be clean", card.Lines(r.Gaps, gapLine)...)
	return c
}

func DescribeSource(s Source) string {
	state := map[rules.Review]string{rules.ReviewPending: "not reviewed yet", rules.ReviewAccepted: "accepted", rules.ReviewRejected: "rejected"}[s.Review]
	if s.EvidenceID != "" {
		state = strings.TrimSuffix("SBOM "+s.EvidenceID+" of version "+s.Version, " of version ") + ", " + state
	}
	return card.Join(state, InScope(s.Scope), card.Clip(s.File, 80), s.Format)
}

func tallyLines(r Report, left int) []card.Line {
	var parts []string
	add := func(n int, what string) {
		if n > 0 {
			parts = append(parts, card.Number(n)+" "+what)
		}
	}
	add(r.Counts.Exploited, "known to be exploited")
	for _, severity := range []rules.Severity{rules.Critical, rules.High, rules.Medium, rules.Low, rules.Unrated} {
		add(r.Counts.BySeverity[severity], string(severity))
	}
	add(r.Counts.Cleared, "more settled by triage")
	l := card.Line{Note: card.Join(parts...)}
	if r.Counts.Blocking > 0 {
		l.Text = card.Text{card.Strong(card.Number(r.Counts.Blocking) + " blocking sign-off."), card.Plain(" ")}
	}
	l.Text = append(l.Text, card.Plain(AssessedShare(r.Components-left, r.Components)))
	return []card.Line{l}
}

// caveats say what makes a report less than it seems.
func caveats(r Report) (lines []card.Line) {
	warn := func(when bool, text string) {
		if when {
			lines = append(lines, card.NewLine(card.Warning, card.Plain(text)))
		}
	}
	warn(len(r.Earlier) > 0, "The findings of the earlier "+card.AndMore(r.Earlier[:min(len(r.Earlier), 3)], len(r.Earlier))+" stand until a reviewer accepts a newer one of the same scope.")
	thin := "it"
	if len(r.Scopes) > 1 {
		thin = "one scope"
	}
	warn(r.Shortfall != "" && r.Scanned, "Where an SBOM is required, "+thin+" is not enough for a sign-off: "+r.Shortfall+".")
	warn(r.Stale, "It has yet to be matched with the latest advisories.")
	osv := slices.DeleteFunc(slices.Clone(r.Advisories), func(f store.Feed) bool { return !f.IsOSV() })
	awaited := awaitedFeeds(r)
	warn(len(awaited) > 0, "The advisories for "+strings.Join(awaited, ", ")+" are not loaded yet. The bot fetches them as soon as it can, and tells the owners if anything blocks.")
	warn(len(osv) > 0 && !slices.ContainsFunc(r.Advisories, func(f store.Feed) bool { return f.Name == sbom.KEV }),
		"CISA's KEV list is not loaded, so none can be marked as known to be exploited.")
	return append(lines, FeedWarnings(r.Advisories, r.FeedFaults, r.AsOf)...)
}

// FeedDates says how old the advisories are: when they were synced, and the date of each feed's newest record.
func FeedDates(l card.Layout, all Feeds) string {
	if len(all) == 0 {
		return ""
	}
	var dates []string
	for _, f := range all {
		if dates = append(dates, f.Name+" undated"); !f.Newest.IsZero() {
			dates[len(dates)-1] = f.Name + " " + l.Date(f.Newest)
		}
	}
	oldest := slices.MinFunc(all, func(a, b store.Feed) int { return a.SyncedAt.Compare(b.SyncedAt) })
	return "Advisories synced " + l.DateTime(oldest.SyncedAt) + ". Newest records: " + strings.Join(dates, ", ")
}

func gapLine(g Gap) card.Line {
	reason := string(g.Reason)
	if g.Ecosystem != "" {
		reason = "no advisories for " + card.Clip(g.Ecosystem, 40)
	}
	return card.Line{Mark: card.Question, Text: card.Text{card.Plain(card.Count(g.Count, "component") + ": " + reason)}, Note: card.Clip(card.AndMore(g.Examples, g.Count), 250)}
}

func Rating(severity rules.Severity, score float64, exploited bool, epss *float64) string {
	parts := []string{"", string(severity), ""}
	if exploited {
		parts[0] = "known to be exploited"
	}
	if score > 0 {
		parts[1] += fmt.Sprintf(" %.1f", score)
	}
	if epss != nil {
		parts[2] = fmt.Sprintf("EPSS %.1f%%", min(100**epss, 99.9))
	}
	return card.Join(parts...)
}

func DrawFinding(l card.Layout, f Finding) card.Line {
	fix := "no fix known"
	if f.Fixed != "" {
		fix = "fixed in " + card.Clip(f.Fixed, 60)
	}
	out := card.NewLine(card.Bullet, card.Strong(f.ID()), card.Plain(" in "), card.Code(card.Clip(f.Label(), 120)), card.Plain(", "+fix+"\n"+Rating(f.Severity, f.Score, f.Exploited, f.EPSS)))
	switch {
	case f.Blocking:
		out.Mark, out.Text = card.Missing, append(out.Text, card.Plain(" · "), card.Strong("blocks sign-off"))
	case f.Cleared:
		out.Mark = card.Waived
	case f.IsExempt():
		out.Text = append(out.Text, card.Plain(" · "+Exemption(f.Exemption)))
	}
	notes := []string{card.Clip(f.Summary, 140)}
	if cves := f.CVEs(); len(cves) > 1 {
		notes = append(notes, "Covers "+card.AndMore(cves[:min(len(cves), 3)], len(cves)))
	}
	if len(f.Scopes) > 0 {
		notes = append(notes, "In "+ScopeNames(f.Scopes))
	}
	if f.OnlyInEarlier {
		notes = append(notes, "Not in the newest SBOM, which awaits review")
	}
	if t := f.Triage; t != nil {
		notes = append(notes, t.Decided.By.Label()+" marked it "+describeTriage(l, *t))
	}
	if t := f.Proposed; t != nil {
		notes = append(notes, "VEX "+t.EvidenceID+", if accepted, marks it "+describeTriage(l, *t))
	}
	out.Note = card.Join(notes...)
	return out
}

// Exemption says why a finding does not block.
func Exemption(e rules.Exemption) string {
	const lead = "does not block: "
	switch e {
	case rules.Unimportant:
		return lead + "its publisher calls it unimportant or informational"
	case rules.KernelHeaders:
		return lead + "the package holds none of the kernel's running code"
	case rules.NotShipped:
		return lead + "the SBOM marks the component as not shipped"
	default:
		return lead + card.Words(e)
	}
}

func describeTriage(l card.Layout, t rules.Triage) string {
	outcome := card.Words(t.Outcome)
	if len(t.Scopes) > 0 {
		outcome += " in " + ScopeNames(t.Scopes)
	}
	if !t.Until.IsZero() {
		outcome += " until " + tools.Until(t.Until, l.Zone)
	}
	return outcome + ": “" + card.Clip(t.Decided.Reason, 200) + "”"
}

// SummaryCard shows a product's scan, with the findings to deal with first.
func SummaryCard(l card.Layout, v tools.ProductVersion, r Report) card.Card {
	findings := card.Lines(r.Findings, func(f Finding) card.Line { return DrawFinding(l, f) })
	c := ReportCard(l, r, v.Title(), "First to deal with", findings)
	if r.Counts.Open+r.Counts.Cleared > 0 {
		c.Actions = append(c.Actions, FindingsButton("All findings", FindingsRef(v), ""))
	}
	return c
}
