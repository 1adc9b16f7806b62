package report

import (
	"cmp"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// This file draws the sections of the list of blockers, and the parts that the digest shares with it.

func partyHeading(party rules.Party) string {
	if party == rules.Team {
		return "Waiting on product teams"
	}
	return "Waiting on security"
}

// groupByAssessment groups the blockers that wait on one party.
// The groups are in the order of their first blockers.
func groupByAssessment(all []PortfolioBlocker, party rules.Party) [][]PortfolioBlocker {
	var groups [][]PortfolioBlocker
	indexes := map[string]int{}
	for _, b := range all {
		if b.WaitingOn != party {
			continue
		}
		i, ok := indexes[b.AssessmentID]
		if !ok {
			i = len(groups)
			indexes[b.AssessmentID] = i
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], b)
	}
	return groups
}

// assessmentSection draws blockers of one assessment under its product's name. There must be at least one.
// more are details to add after the usual ones.
func assessmentSection(blockers []PortfolioBlocker, now time.Time, more ...string) card.Section {
	v := blockers[0].ProductVersion
	owners := cmp.Or(card.People(v.Owners), "no owner")
	usual := []string{v.ProductID, owners, readiness.TargetDate(v.TargetDate)}
	more = slices.DeleteFunc(more, func(detail string) bool { return slices.Contains(usual, detail) })
	details := card.Join(append(usual, more...)...)
	lines := []card.Line{card.NewLine(card.None, card.Strong(card.Clip(v.Title(), 60)), card.Plain(" · "+details))}
	for _, b := range blockers {
		lines = append(lines, blockerLine(b, now))
	}

	return card.Section{Lines: lines, Actions: []card.Action{openButton(v.AssessmentID)}}
}

func openButton(assessmentID string) card.Action {
	return card.Button("Open", "check_assessment_readiness", tools.ProductRef{ProductID: assessmentID})
}

func blockerLine(b PortfolioBlocker, now time.Time) card.Line {
	text := card.Plain(card.Clip(b.Text, 110) + "  ")
	return card.NewLine(readiness.BlockerMark(b.Kind), text, card.Faint(card.Age(b.Since, now)))
}

// unassessedLines names the first few products that have no assessment, in one line. There is none if all have one.
func unassessedLines(u Unassessed, named int) []card.Line {
	if u.Total == 0 {
		return nil
	}
	names := tools.Convert(u.Names[:min(len(u.Names), named)], func(name string) string { return card.Clip(name, 60) })
	products := card.Plain(" " + card.AndMore(names, u.Total))
	return []card.Line{card.NewLine(card.Idle, card.Strong("No assessment yet:"), products)}
}
