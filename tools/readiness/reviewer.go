package readiness

import (
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

// AssigneeWords names who has an assessment.
func AssigneeWords(assignee rules.Person) string {
	if assignee.IsZero() {
		return "unassigned"
	}
	return card.People([]rules.Person{assignee})
}

// DueDay writes the last day of a task's time, as in "Thu 7 Jan".
func DueDay(l card.Layout, due time.Time) string {
	return due.Add(-time.Second).In(l.Zone).Format("Mon 2 Jan")
}

// DueWords says when a task is due, or was.
func DueWords(l card.Layout, due, now time.Time) string {
	if now.Before(due) {
		return "due " + DueDay(l, due)
	}
	return "overdue, was due " + DueDay(l, due)
}

// reviewerLines say who has the assessment, and when the team can expect security's next step.
func reviewerLines(l card.Layout, s Standing) []card.Line {
	isDue := !s.ReviewDue.IsZero()
	if !isDue && (s.Assignee.IsZero() || !hasOpenAssessment(s.ProductVersion)) {
		return nil
	}

	who := "Nobody has taken it yet."
	if !s.Assignee.IsZero() {
		who = AssigneeWords(s.Assignee) + "."
	}
	var asked, when string
	if s.Asked != "" {
		asked = "The team has asked for " + s.Asked.Words() + "."
	}
	switch {
	case s.IsOverdue(s.AsOf):
		when = "Security's next step was due on " + DueDay(l, s.ReviewDue) + ", and is overdue."
	case isDue:
		when = "Expect security's next step by " + DueDay(l, s.ReviewDue) + "."
	}
	text := card.Plain(" " + card.Sentences(who, asked, when))
	return []card.Line{card.NewLine(card.None, card.Strong("Reviewer:"), text)}
}

// requestButtons has the button with which a team that is not yet READY asks for security's time.
func requestButtons(r Report) []card.Action {
	if r.Stage != rules.StageIntake || r.Asked != "" {
		return nil
	}
	return []card.Action{tools.FormButton("Ask for a review or help", "request_review", r.ProductVersion)}
}
