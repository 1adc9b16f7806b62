package readiness

import (
	"slices"
	"strings"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// Card draws a whole report.
func Card(l card.Layout, r Report) card.Card {
	c := VerdictCard(l, r)
	AddBlockers(&c, r.ProductVersion, r.BlockerDetails, r.AsOf)
	c.Add("Evidence in hand", acceptedEvidence(l, r)...)
	AddServices(&c, r.RequiredServices, r.Progress, len(r.Unanswered) > 0)
	c.Add("Due at sign-off", evidenceDueAtSignOff(l, r)...)
	c.Add("Recommended, not required", card.Lines(r.Advisory, drawAdvice)...)
	c.Actions = nextSteps(r)
	return c
}

// VerdictCard starts a card with the verdict and what it means.
func VerdictCard(l card.Layout, r Report) card.Card {
	c := card.Card{Subtitle: Subtitle(r.ProductVersion), Footer: tools.Footer(l, r.Basis)}
	switch {
	case r.SignOff != nil && len(r.SignOff.ChangedSince) == 0:
		c.Mark = card.Signed
		c.Title = card.Join("SIGNED OFF", r.Title())
	case r.Verdict == Ready:
		c.Mark = card.Go
		c.Title = card.Join(r.Verdict, r.Title(), titleWarning(r))
	default:
		c.Mark = card.Stop
		c.Title = card.Join(r.Verdict, r.Title())
	}
	c.Add("", append([]card.Line{explainVerdict(l, r)}, caveats(l, r)...)...)
	return c
}

// titleWarning returns what the title of a READY card must add, because a notification shows only the title.
func titleWarning(r Report) string {
	switch {
	case r.Clearance() != card.NotClear:
		return ""
	case r.SignOff != nil:
		return "its sign-off is at risk"
	default:
		return "sign-off is blocked"
	}
}

// explainVerdict says what the verdict means, so that nobody reads READY as a sign-off.
func explainVerdict(l card.Layout, r Report) card.Line {
	if r.SignOff != nil {
		return drawSignOff(l, *r.SignOff)
	}
	if r.Verdict == Ready {
		meaning := card.Plain("Security has what it needs to test this version. ")
		return card.NewLine(card.None, meaning, card.Strong("This is not a sign-off."))
	}

	var needs []string
	if n := len(r.Unanswered); n > 0 {
		needs = append(needs, card.Count(n, "answer"))
	}
	if n := len(r.MissingEvidence); n > 0 {
		needs = append(needs, card.Count(n, "piece")+" of accepted evidence")
	}
	missing := card.Strong(strings.Join(needs, " and "))
	return card.NewLine(card.None, card.Plain("The assessment cannot begin without "), missing, card.Plain("."))
}

// caveats lists the waivers that the verdict depends on, and the part of the SBOMs that was not assessed.
func caveats(l card.Layout, r Report) []card.Line {
	var lines []card.Line
	for _, w := range r.Waivers {
		until := tools.FormatDeadline(w.ExpiresAt, l.Zone)
		text := card.Plainf("This rests on a waiver for %s, until %s.", w.Title, until)
		lines = append(lines, card.NewLine(card.Waived, text))
	}

	isNotScanned := func(b rules.Blocker) bool { return b.Kind == rules.BlockNotScanned }
	isShownAsBlocker := slices.ContainsFunc(r.BlockerDetails, isNotScanned)
	if gap := CoverageGap(r.Coverage); gap != "" && !isShownAsBlocker {
		lines = append(lines, card.WarningLine(gap))
	}
	return lines
}

func acceptedEvidence(l card.Layout, r Report) []card.Line {
	var lines []card.Line
	for _, e := range r.Evidence {
		if e.State == rules.EvidenceAccepted {
			lines = append(lines, DrawEvidence(l, e))
		}
	}
	return lines
}

// evidenceDueAtSignOff lists the evidence that the sign-off will need, unless it is already a blocker.
func evidenceDueAtSignOff(l card.Layout, r Report) []card.Line {
	var lines []card.Line
	for _, e := range r.Evidence {
		if e.AtSignOff && !e.State.Met() && !r.hasBlocker(e.Type) {
			lines = append(lines, DrawEvidence(l, e))
		}
	}
	return lines
}

func drawAdvice(a AdviceLine) card.Line {
	line := card.NewLine(card.Idle, card.Plain(a.Title))
	line.Note = card.Join("Why: "+a.Reason, strings.Join(a.Rules, ", "))
	if a.Followed {
		line.Mark = card.Done
	}
	return line
}

// nextSteps returns the same buttons for everyone, because a card can be shared.
// Each click is authorised for the person who clicks.
func nextSteps(r Report) []card.Action {
	var actions []card.Action
	product := tools.ProductRef{ProductID: r.ProductID}
	isComplete := r.Status == rules.StatusComplete
	hasSomethingToWaive := len(r.Blockers) > 0 || len(r.Waivers) > 0 || hasTestingLeft(r.Progress)

	if len(r.Unanswered) > 0 {
		actions = append(actions, tools.FormButton("Answer the questions", "answers", r.ProductVersion).AsPrimary())
	}
	if r.Carriable > 0 {
		carry := card.Button("Offer the last version's evidence", "carry_evidence", product)
		actions = append(actions, carry.AsPrimary())
	}
	if !isComplete && len(r.MissingEvidence) == 0 {
		actions = append(actions, tools.FormButton("Submit evidence", "evidence", r.ProductVersion))
	}
	if !isComplete && hasSomethingToWaive {
		actions = append(actions, tools.FormButton("Request a waiver", "waiver", r.ProductVersion))
	}
	if r.AssessmentID != "" {
		assessment := tools.AssessmentRef{AssessmentID: r.AssessmentID}
		actions = append(actions, card.Button("Review", "get_assessment", assessment))
	}
	if isComplete && !r.Superseded {
		actions = append(actions, tools.FormButton("Start the next version", "version", r.ProductVersion))
	}
	if !r.Superseded {
		actions = append(actions, card.Button("Details", "get_product_info", product))
	}
	return actions
}
