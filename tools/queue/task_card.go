package queue

import (
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
)

// taskSections names the product once for each run of its tasks.
func taskSections(l card.Layout, all []Task, now time.Time) (sections []card.Section) {
	for i, t := range all {
		d := review.Buttons{Layout: l, ProductVersion: t.ProductVersion, Seen: t.Seen}
		if i == 0 || all[i-1].AssessmentID != t.AssessmentID {
			head := card.NewLine(card.None, card.Strong(card.Clip(t.Title(), 80)), card.Plain(" · "+card.Join(card.People(t.Owners), readiness.TargetDate(t.TargetDate))))
			head.Actions = []card.Action{card.Button("Review", "get_assessment", tools.AssessmentRef{AssessmentID: t.AssessmentID})}
			sections = append(sections, card.Section{Apart: i > 0, Lines: []card.Line{head}})
		}
		task := taskLine(d, t)
		task.Text = append(task.Text, card.Plain("  "), card.Faint(card.Age(t.Since, now)))
		sections = append(sections, card.Section{Lines: []card.Line{task}})
	}
	return sections
}

func taskLine(d review.Buttons, t Task) card.Line {
	switch t.Kind {
	case TaskEvidence:
		return d.SubmissionLine(t.Submissions[0])
	case TaskWaiver:
		return d.WaiverLine(*t.Waiver)
	case TaskCarried:
		l := card.Line{Mark: card.Waiting, Text: card.Text{card.Plain("Offered again from the last version:")}, Actions: []card.Action{d.AcceptCarried()}}
		for _, s := range t.Submissions {
			l.Text = append(append(l.Text, card.Plain("\n")), review.DrawSubmission(d.Layout, s).Text...)
		}
		return l
	case TaskStart:
		return batchLine(d, card.Idle, "READY, and not started: ", "Start ", t.Services, rules.ServiceRunning)
	case TaskFinish:
		return batchLine(d, card.Running, "Running: ", "Complete ", t.Services, rules.ServiceComplete)
	case TaskLeftBehind:
		return card.Line{Mark: card.Warning, Text: card.Text{card.Plain("The team has moved on to another version.")}, Actions: []card.Action{d.Cancel()}}
	case TaskSignOff:
		l := card.Line{Mark: card.Done, Text: card.Text{card.Plain("Nothing stands in the way of a sign-off.")}, Actions: []card.Action{d.SignOff(t.Coverage)}}
		if len(t.Waived) > 0 {
			l.Note = "It would rest on a waiver for " + strings.Join(t.Waived, ", ") + "."
		}
		l.Note = card.Sentences(l.Note, readiness.CoverageGap(t.Coverage), review.LeftOutWarning(t.ScopesLeftOut))
		return l
	default:
		return blockerLine(d, *t.Blocker)
	}
}

func batchLine(d review.Buttons, mark card.Mark, text, verb string, services []string, to rules.ServiceStatus) card.Line {
	l := card.NewLine(mark, card.Plain(text+strings.Join(services, ", ")))
	for _, service := range services[:min(len(services), 5)] {
		l.Actions = append(l.Actions, d.SetService(verb+service, service, to))
	}
	return l
}

func blockerLine(d review.Buttons, b rules.Blocker) card.Line {
	l := card.NewLine(readiness.BlockerMark(b.Kind), card.Plain(b.Text))
	switch b.Kind {
	case rules.BlockServiceBlocked:
		l.Actions = d.ServiceActions(b.About, rules.ServiceBlocked, false)
	case rules.BlockServiceStalled, rules.BlockServiceFailed:
		l.Actions = d.ServiceActions(b.About, rules.ServiceRunning, b.Kind == rules.BlockServiceStalled)
	case rules.BlockNoOwner:
		l.Actions = []card.Action{tools.FormButton("Name an owner", "edit", tools.ProductVersion{ProductID: d.ProductID})}
	case rules.BlockNotScanned:
		l.Actions = []card.Action{card.Button("What was not assessed", "get_sbom_summary", tools.ProductRef{ProductID: d.AssessmentID})}
	case rules.BlockWaiverLapsed:
		l.Actions = []card.Action{d.RevokeSignOff()}
	}
	return l
}
