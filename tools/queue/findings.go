package queue

import (
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// findingTasks has one task for all of a version's retests, and one for all of its suppressions.
func findingTasks(c *tools.Context, f rules.Facts) []Task {
	var retests, suppressions rules.TestCount
	for _, t := range f.Tests {
		state := t.StateAt(c.Now)
		if state == rules.FindingReportedFixed {
			retests.Add(t.Count, t.ChangedAt)
		}
		if t.Proposed && state.IsOpen() {
			suppressions.Add(t.Count, t.ChangedAt)
		}
	}

	var tasks []Task
	if retests.Count > 0 {
		tasks = append(tasks, Task{Kind: store.TaskRetest, Since: retests.Since, Findings: retests.Count})
	}
	if suppressions.Count > 0 {
		task := Task{Kind: store.TaskSuppressions, Since: suppressions.Since, Findings: suppressions.Count}
		tasks = append(tasks, task)
	}
	return tasks
}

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
