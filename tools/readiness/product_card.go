package readiness

import (
	"fmt"
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// ProductCard draws the one card of a product's version. Its head is the same whatever was asked, and is safe in a
// channel. The sections and buttons of part follow, which lead names. The last buttons lead to the other parts.
func ProductCard(l card.Layout, s Standing, lead Lead, part card.Card) card.Card {
	if s.Retirement != nil {
		return retiredCard(l, s, lead, part)
	}
	c := card.Card{
		Mark:     titleMark(s),
		Title:    title(s),
		Subtitle: subtitle(s.ProductVersion),
		Actions:  otherParts(s, lead),
		Footer:   card.Text{card.Plain("As of " + l.DateTime(s.AsOf))},
	}
	c.Add("", headLines(l, s)...)
	c.Sections = append(c.Sections, part.Sections...)
	if len(part.Actions) > 0 {
		c.Sections = append(c.Sections, card.Section{Actions: part.Actions})
	}
	return c
}

// title gives the stage beside READY, because a notification shows only the title.
func title(s Standing) string {
	if s.Ended {
		return card.Join("ENDED", s.Title())
	}
	if isAsSigned(s) && !s.Superseded {
		return card.Join("SIGNED OFF", s.Title(), s.Verdict)
	}

	var stage string
	switch {
	case s.PatchDue:
		stage = "its patch release awaits approval"
	case s.Stage == rules.StageIntake:
	case s.Stage == rules.StageAtRisk:
		stage = "its sign-off is at risk"
	case s.BlockerCount > 0:
		stage = "sign-off is blocked"
	default:
		stage = s.Stage.Words()
	}
	if s.Superseded {
		return card.Join(s.Verdict, s.Title(), stage, "not current")
	}
	return card.Join(s.Verdict, s.Title(), stage)
}

func titleMark(s Standing) card.Mark {
	switch {
	case s.Ended:
		return card.Idle
	case s.Verdict != Ready:
		return card.Stop
	case s.Stage == rules.StageAtRisk:
		return card.Warning
	case s.Superseded:
		return card.Idle // green would be read as news of the current version
	case isAsSigned(s):
		return card.Signed
	default:
		return card.Go
	}
}

// isAsSigned reports whether the version is signed off, and nothing has changed since.
func isAsSigned(s Standing) bool { return s.SignOff != nil && len(s.SignOff.ChangedSince) == 0 }

func headLines(l card.Layout, s Standing) []card.Line {
	var lines []card.Line
	if s.Superseded {
		lines = append(lines, supersededLine(s))
	}
	if s.Ended {
		lines = append(lines, card.PlainLine("It no longer runs anywhere, so it is not watched."))
	}
	lines = append(lines, explainVerdict(l, s))
	if s.SignOff != nil && !isAsSigned(s) {
		lines = append(lines, drawChanges(*s.SignOff))
	}
	lines = append(lines,
		card.NewLine(card.None, card.Strong("Stage:"), card.Plain(" "+describeStage(s))),
		card.NewLine(card.None, card.Strong("Next:"), card.Plain(" "+s.Next)),
	)
	if !s.Retired {
		lines = append(lines, reviewerLines(l, s)...)
		lines = append(lines, OpenQuestionLines(s.ProductID, s.OpenQuestions, s.AsOf)...)
	}
	return append(lines, caveats(l, s)...)
}

func supersededLine(s Standing) card.Line {
	text := fmt.Sprintf(" %s is now at version %s.", s.ProductName, s.CurrentVersion)
	if s.SignOff == nil {
		text += " This one has no sign-off."
	}
	return card.NewLine(card.Warning, card.Strong("This is not the current version."), card.Plain(text))
}

// explainVerdict says what the verdict means, so that nobody reads READY as a sign-off.
func explainVerdict(l card.Layout, s Standing) card.Line {
	switch {
	case s.SignOff != nil:
		return card.PlainLine(describeSignOff(l, *s.SignOff))
	case s.PatchDue:
		return card.NewLine(card.None, card.Plain("The team owes nothing. "), card.Strong("It is not signed off yet."))
	case s.Verdict == Ready:
		meaning := card.Plain("READY means only that security can test it. ")
		return card.NewLine(card.None, meaning, card.Strong("This is not a sign-off."))
	default:
		return card.PlainLine("Security does not have what it needs to test this version.")
	}
}

// describeStage numbers the stages up to the sign-off. A sign-off that is at risk is not a further step.
func describeStage(s Standing) string {
	if s.Ended {
		return "ended"
	}
	stage := s.Stage
	last := slices.Index(rules.Stages, rules.StageSignedOff) + 1
	number := min(slices.Index(rules.Stages, stage)+1, last)
	return fmt.Sprintf("%s (%d of %d)", stage.Words(), number, last)
}

// caveats lists the waivers that the verdict depends on, and the part of the SBOMs that was not assessed.
func caveats(l card.Layout, s Standing) []card.Line {
	var lines []card.Line
	for _, w := range s.Waivers {
		until := tools.FormatDeadline(w.ExpiresAt, l.Zone)
		text := card.Plainf("This rests on a waiver for %s, until %s.", w.Title, until)
		lines = append(lines, card.NewLine(card.Waived, text))
	}
	if gap := CoverageGap(s.Coverage); gap != "" {
		lines = append(lines, card.WarningLine(gap))
	}
	return lines
}
