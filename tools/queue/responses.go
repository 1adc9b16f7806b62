package queue

import (
	"prodsec/store"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// responsesShown is how many responses get a line. The next ones get only a button.
const (
	responsesShown = 3
	maxResponses   = 20
)

// responseSections lead to the vulnerabilities whose owners have been told.
func responseSections(l card.Layout, responses []store.Response) []card.Section {
	if len(responses) == 0 {
		return nil
	}
	var section card.Section
	for i, r := range responses {
		if i >= responsesShown {
			section.Actions = append(section.Actions, scan.ResponseButton(r.ID, r.ID))
			continue
		}
		told := card.Count(r.Told, "product") + " told"
		details := card.Join("since "+l.Date(r.OpenedAt), told, card.Number(r.Answered)+" answered")
		line := card.NewLine(card.Warning, card.Strong(r.ID), card.Plain(" · "+details))
		line.Actions = []card.Action{scan.ResponseButton("Who has fixed it", r.ID)}
		section.Lines = append(section.Lines, line)
	}
	return []card.Section{section}
}
