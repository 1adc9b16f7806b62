package review

import (
	"cmp"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/patch"
)

// ApprovePatchButton returns the button that approves a patch release of v, as it was seen.
func ApprovePatchButton(v tools.ProductVersion, seen tools.Seen) card.Action {
	arguments := card.Args{"product_id": v.ProductID, "version": v.Version, "seen": seen.Token}
	return card.Button("Approve the patch release", "approve_patch_release", arguments).AsPrimary()
}

// AddPatchChanges adds a section for the components, one for their vulnerabilities and one for the test findings.
func AddPatchChanges(c *card.Card, l card.Layout, ch patch.Changes) {
	c.Add("Components", componentLines(ch)...)
	if ch.HasSBOM {
		opened := drawSome(ch.NewVulnerabilities, "new", drawVulnerability(card.Warning, "New: "))
		gone := drawSome(ch.GoneVulnerabilities, "gone", drawVulnerability(card.Done, "Gone: "))
		c.Add("Known vulnerabilities", orNoChange(append(opened, gone...))...)
	}

	opened := drawSome(ch.NewFindings, "new", drawTestFinding)
	closed := drawSome(ch.ClosedFindings, "closed", drawTestFinding)
	heading := card.Join("Test findings", card.Number(ch.OpenFindings)+" open")
	lines := orNoChange(append(opened, closed...))
	if warning := ClosureWarning(l, ch.MassClosures); warning != "" {
		lines = append(lines, card.WarningLine(warning))
	}
	c.Add(heading, lines...)
}

// PatchSummary words the changes in three lines, for a list of tasks.
func PatchSummary(ch patch.Changes) string {
	findings := "Test findings: " + countChanges(ch.NewFindings.Total, ch.ClosedFindings.Total, "closed") + ", " +
		card.Number(ch.OpenFindings) + " open."
	findings = card.Sentences(findings, UnscannedWarning(ch.Unscanned))
	if !ch.HasSBOM {
		return noSBOM + "\n" + findings
	}

	const named = 3
	components := "Components: no change."
	if first := ch.Components.First; len(first) > 0 {
		words := tools.Convert(first[:min(len(first), named)], describeChange)
		components = "Components: " + card.AndMore(words, ch.Components.Total) + "."
	}
	vulnerabilities := "Known vulnerabilities: " +
		countChanges(ch.NewVulnerabilities.Total, ch.GoneVulnerabilities.Total, "gone") + "."
	return card.Sentences(components, notResentWarning(ch)) + "\n" + vulnerabilities + "\n" + findings
}

func countChanges(added, removed int, removal string) string {
	if added+removed == 0 {
		return "no change"
	}
	return card.Number(added) + " new, " + card.Number(removed) + " " + removal
}

const noSBOM = "There is no SBOM file, so nothing is known of its components."

func componentLines(ch patch.Changes) []card.Line {
	if !ch.HasSBOM {
		return []card.Line{card.FaintLine(noSBOM)}
	}
	lines := drawSome(ch.Components, "changed", drawComponentChange)
	if warning := notResentWarning(ch); warning != "" {
		lines = append(lines, card.WarningLine(warning))
	}
	return orNoChange(lines)
}

func drawComponentChange(c patch.ComponentChange) card.Line {
	return card.NewLine(card.Bullet, card.Plain(describeChange(c)))
}

func notResentWarning(ch patch.Changes) string {
	if len(ch.ScopesNotResent) == 0 {
		return ""
	}
	names := tools.Convert(ch.ScopesNotResent, func(name string) string { return cmp.Or(name, "the product") })
	return "No new SBOM was sent for " + card.Clip(strings.Join(names, ", "), 200) + ", so the last one stands."
}

func describeChange(c patch.ComponentChange) string {
	name, from, to := card.Clip(c.Name, 100), card.Clip(c.From, 60), card.Clip(c.To, 60)
	switch {
	case from == "":
		return name + " " + to + " added"
	case to == "":
		return name + " " + from + " removed"
	default:
		return name + " " + from + " → " + to
	}
}

func drawVulnerability(mark card.Mark, prefix string) func(rules.Finding) card.Line {
	return func(f rules.Finding) card.Line {
		text := prefix + f.ID() + " in " + card.Clip(f.Label(), 150) + "  "
		return card.NewLine(mark, card.Plain(text), card.Faint(string(f.Severity)))
	}
}

func drawTestFinding(f patch.TestFinding) card.Line {
	mark, prefix := card.Done, "Closed: "
	if f.State.IsOpen() {
		mark, prefix = card.Warning, "New: "
	}
	details := card.Join(string(f.Severity), f.State.Words(), f.ID)
	return card.NewLine(mark, card.Plain(prefix+card.Clip(f.Title, 150)+"  "), card.Faint(details))
}

func drawSome[T any](some patch.Some[T], adjective string, draw func(T) card.Line) []card.Line {
	lines := card.Lines(some.First, draw)
	if more := some.Total - len(lines); more > 0 {
		lines = append(lines, card.FaintLine("And "+card.Number(more)+" more "+adjective+"."))
	}
	return lines
}

func orNoChange(lines []card.Line) []card.Line {
	if len(lines) == 0 {
		return []card.Line{card.PlainLine("No change.")}
	}
	return lines
}
