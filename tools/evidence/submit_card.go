package evidence

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
	"prodsec/tools/scan"
)

// changeCard says what was submitted. It then shows an SBOM's scan, what a VEX file would decide, or the readiness.
func changeCard(l card.Layout, r Change) card.Card {
	done := edit.DoneCard(l, r.Change)
	offerRetraction(&done, r)
	review.AddFlagWarning(&done, r.Flagged, r.EvidenceID)
	if !review.SaysUnread(r.Checks) {
		review.AddUnreadWarning(&done, r.Unread)
	}
	addChecks(&done, r)
	switch {
	case r.Scan != nil:
		return sbomCard(l, r, done)
	case r.Decides != nil:
		return vexCard(l, r, done)
	default:
		c := readiness.Card(l, r.Report)
		c.Sections = slices.Concat(done.Sections, c.Sections)
		return c
	}
}

// offerRetraction puts a button on the last line of what was done, if that added evidence which awaits review.
func offerRetraction(done *card.Card, r Change) {
	if r.Review != rules.ReviewPending || len(r.Done) == 0 {
		return
	}
	lines := done.Sections[0].Lines
	lines[len(lines)-1].Actions = []card.Action{retractButton(r.EvidenceID)}
}

func sbomCard(l card.Layout, r Change, done card.Card) card.Card {
	if r.SBOM != nil && r.SBOM.Accepting != nil {
		// The scan below says how much was assessed, so this line gives only the effect.
		effect := review.SBOMText(r.Scope, review.SBOM{Accepting: r.SBOM.Accepting})
		done.Add("", card.NewLine(card.Waiting, effect...))
	}
	for _, b := range r.Report.BlockerDetails {
		if b.Kind == rules.BlockContradiction {
			done.Add("", readiness.DrawBlocker(r.Report.ProductVersion, b, r.Report.AsOf))
		}
	}
	c := scan.SummaryCard(l, r.Report.ProductVersion, *r.Scan)
	c.Sections = slices.Concat(done.Sections, c.Sections)
	c.Actions = append(c.Actions, readinessButton(r.Report.ProductVersion))
	return c
}

func vexCard(l card.Layout, r Change, done card.Card) card.Card {
	var findings []card.Line
	for _, finding := range r.Decides.Findings {
		findings = append(findings, scan.DrawFinding(l, finding))
	}
	done.Add("", card.NewLine(card.Waiting, card.Plain(review.VEXText(*r.Decides))))
	done.Add("", findings...)
	done.Actions = append(done.Actions, readinessButton(r.Report.ProductVersion))
	return done
}

func readinessButton(v tools.ProductVersion) card.Action {
	return card.Button("Readiness", "check_assessment_readiness", tools.ProductRef{ProductID: tools.RefOf(v)})
}

// BriefCard implements [tools.BriefResult]. A result with a scan has no brief card, because the scan must be shown.
func (r Change) BriefCard(l card.Layout) (card.Card, bool) {
	if r.Scan != nil || r.Decides != nil || len(r.Flagged) > 0 || r.Unread != "" {
		return card.Card{}, false
	}
	done := edit.DoneCard(l, r.Change)
	addChecks(&done, r)
	return done, true
}
