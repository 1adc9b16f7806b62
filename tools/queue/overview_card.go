package queue

import (
	"time"

	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
)

// queueTotals is the small print under a reviewer's title.
func queueTotals(w Worklist) card.Text {
	overdue := ""
	if w.Counts.Overdue > 0 {
		overdue = card.Number(w.Counts.Overdue) + " overdue"
	}
	return card.Text{card.Plain(card.Join("Security's queue", card.Count(w.Total, "task"), overdue))}
}

// nextTaskSections draws the first tasks of one assessment in full, with their buttons.
func nextTaskSections(l card.Layout, o overview, now time.Time) []card.Section {
	sections := taskSections(l, o.next, now)
	if more := o.nextTotal - len(o.next); more > 0 {
		rest := card.FaintLine("And " + card.Count(more, "more task") + " in it, under Review.")
		sections = append(sections, card.Section{Lines: []card.Line{rest}})
	}
	return sections
}

// addQueueRows adds a line for each of the first assessments, under a heading that counts them all.
func addQueueRows(c *card.Card, l card.Layout, heading string, rows queueRows, now time.Time) {
	count := card.Number(rows.total)
	if len(rows.shown) < rows.total {
		count = card.Number(len(rows.shown)) + " of " + count
	}
	draw := func(row queueRow) card.Line { return queueRowLine(l, row, now) }
	c.Add(card.Join(heading, count), card.Lines(rows.shown, draw)...)
}

func queueRowLine(l card.Layout, row queueRow, now time.Time) card.Line {
	var line card.Line
	switch {
	case row.due.IsZero():
		line = card.Row(card.Question, row.Title(), row.tasks, "waiting for the team's answer")
	case now.Before(row.due):
		line = card.Row(card.Waiting, row.Title(), row.tasks, readiness.DueWords(l, row.due, now))
	default:
		line = card.Row(card.Warning, row.Title(), row.tasks, card.Age(row.due, now)+" late")
	}

	button := card.Button("Review", "get_assessment", tools.AssessmentRef{AssessmentID: row.AssessmentID})
	if row.Assignee.IsZero() {
		button = review.Buttons{ProductVersion: row.ProductVersion}.Take()
	}
	line.Actions = []card.Action{button}
	return line
}

// elsewhereLines count what is not the reviewer's to do.
func elsewhereLines(w Worklist) []card.Line {
	var lines []card.Line
	if w.Counts.Others > 0 {
		others := card.PlainLine("Other reviewers have " + card.Count(w.Counts.Others, "task") + ".")
		others.Actions = []card.Action{card.Button("See theirs", "list_assessments", card.Args{"assignee": "others"})}
		lines = append(lines, others)
	}

	all := w.Portfolio.All
	figures := card.NewLine(card.None, card.Plainf("The portfolio has %s: %s READY, %s.",
		card.Count(all.Products, "product"), card.Number(all.Ready), card.Count(all.Blockers, "blocker")))
	figures.Actions = []card.Action{card.Button("Portfolio", "summarize_portfolio", card.Args{})}
	return append(lines, figures)
}
