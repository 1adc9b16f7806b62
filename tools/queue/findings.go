package queue

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

func findingsLine(task Task) card.Line {
	count := card.Count(task.Findings, "finding")
	text := "Retest " + count + " that the team reports as fixed."
	request := readiness.FindingsRequest(task.ProductVersion).With("state", rules.FindingReportedFixed)
	if task.Kind == store.TaskSuppressions {
		text = "Decide on " + count + " that the team has suppressed."
		request = readiness.FindingsRequest(task.ProductVersion).With("proposed", true)
	}
	line := card.NewLine(card.Waiting, card.Plain(text))
	line.Actions = []card.Action{card.RequestButton("Show them", request)}
	return line
}
