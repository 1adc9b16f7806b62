package scan

import (
	"fmt"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// FindingLines draws each of the findings.
func FindingLines(l card.Layout, findings []Finding) []card.Line {
	return card.Lines(findings, func(f Finding) card.Line { return DrawFinding(l, f) })
}

// DrawFinding shows a finding with its fix, its rating, and any decision on it.
func DrawFinding(l card.Layout, f Finding) card.Line {
	fix := DescribeFix(card.Clip(f.Fixed, 60))
	rating := DescribeRating(f.Severity, f.Score, f.Exploited, f.EPSS)
	line := card.NewLine(card.Bullet,
		card.Strong(f.ID()),
		card.Plain(" in "),
		card.Code(card.Clip(f.Label(), 120)),
		card.Plain(", "+fix+"\n"+rating),
	)
	line.Note = findingNote(l, f)

	switch {
	case f.Blocking:
		line.Mark = card.Missing
		line.Text = append(line.Text, card.Plain(" · "), card.Strong("blocks sign-off"))
	case f.Cleared:
		line.Mark = card.Waived
	case f.IsExempt():
		line.Text = append(line.Text, card.Plain(" · "+DescribeExemption(f.Exemption)))
	}
	return line
}

func findingNote(l card.Layout, f Finding) string {
	notes := []string{card.Clip(f.Summary, 140)}
	if cves := f.CVEs(); len(cves) > 1 {
		notes = append(notes, "Covers "+firstFew(cves, 3))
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
	return card.Join(notes...)
}

// DescribeFix says which versions fix a vulnerability. versions is empty if none is known to.
func DescribeFix(versions string) string {
	if versions == "" {
		return "no fix known"
	}
	return "fixed in " + versions
}

// DescribeRating says how bad a vulnerability is: "known to be exploited · high 7.5 · EPSS 50.0%".
func DescribeRating(severity rules.Severity, score float64, exploited bool, epss *float64) string {
	var parts []string
	if exploited {
		parts = append(parts, "known to be exploited")
	}
	if score > 0 {
		parts = append(parts, fmt.Sprintf("%s %.1f", severity, score))
	} else {
		parts = append(parts, string(severity))
	}
	if epss != nil {
		percent := min(*epss*100, 99.9) // a chance is never rounded up to 100%
		parts = append(parts, fmt.Sprintf("EPSS %.1f%%", percent))
	}
	return card.Join(parts...)
}

// DescribeExemption says why a finding does not block.
func DescribeExemption(e rules.Exemption) string {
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
		outcome += " until " + tools.FormatDeadline(t.Until, l.Zone)
	}
	return outcome + ": “" + card.Clip(t.Decided.Reason, 200) + "”"
}
