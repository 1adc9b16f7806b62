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

// This file draws the sections that the list of blockers and the digest share.

func partyHeading(party rules.Party) string {
	if party == rules.Team {
		return "Waiting on product teams"
	}
	return "Waiting on security"
}

// groupByAssessment groups the blockers that wait on one party, and counts them.
// The groups are in the order of their first blockers.
func groupByAssessment(all []DigestBlocker, party rules.Party) (groups [][]DigestBlocker, total int) {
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
		total++
	}
	return groups, total
}

// assessmentSection draws blockers of one assessment under its product's name. There must be at least one.
// more are details to add after the usual ones.
func assessmentSection(blockers []DigestBlocker, now time.Time, more ...string) card.Section {
	v := blockers[0].ProductVersion
	owners := cmp.Or(card.People(v.Owners), "no owner")
	usual := []string{v.ProductID, owners, readiness.TargetDate(v.TargetDate)}
	more = slices.DeleteFunc(more, func(detail string) bool { return slices.Contains(usual, detail) })
	details := card.Join(append(usual, more...)...)
	lines := []card.Line{card.NewLine(card.None, card.Strong(card.Clip(v.Title(), 60)), card.Plain(" · "+details))}
	for _, b := range blockers {
		lines = append(lines, blockerLine(b, now))
	}

	open := card.Button("Open", "check_assessment_readiness", tools.ProductRef{ProductID: v.AssessmentID})
	return card.Section{Lines: lines, Actions: []card.Action{open}}
}

func blockerLine(b DigestBlocker, now time.Time) card.Line {
	text := card.Plain(card.Clip(b.Text, 110) + "  ")
	line := card.NewLine(readiness.BlockerMark(b.Kind), text, card.Faint(card.Age(b.Since, now)))
	if b.New {
		line.Text = append(line.Text, card.Plain("  "), card.Code("NEW"))
	}
	return line
}

func addUnassessed(c *card.Card, u Unassessed) {
	if u.Total == 0 {
		return
	}
	names := tools.Convert(u.Names, func(name string) string { return card.Clip(name, 60) })
	products := card.Plain(" " + card.AndMore(names, u.Total))
	c.Add("", card.NewLine(card.Idle, card.Strong("No assessment yet:"), products))
}
