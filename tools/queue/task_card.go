package queue

import (
	"slices"
	"strings"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
	"prodsec/tools/review"
)

// maxServiceButtons is how many services of one task get a button.
const maxServiceButtons = 5

// taskSections draws tasks. It names a product once, above its tasks.
func taskSections(l card.Layout, tasks []Task, now time.Time) []card.Section {
	var sections []card.Section
	for i, task := range tasks {
		if i == 0 || tasks[i-1].AssessmentID != task.AssessmentID {
			sections = append(sections, card.Section{Apart: i > 0, Lines: []card.Line{productLine(task)}})
		}
		buttons := review.Buttons{Layout: l, ProductVersion: task.ProductVersion, Seen: task.Seen}
		line := taskLine(buttons, task)
		times := card.Join(card.Age(task.Since, now), dueWords(l, task, now))
		line.Text = slices.Insert(line.Text, endOfFirstLine(line.Text), card.Plain("  "), card.Faint(times))
		sections = append(sections, card.Section{Lines: []card.Line{line}})
	}
	return sections
}

// endOfFirstLine returns the index of the first span that begins another line, or else the number of spans.
func endOfFirstLine(text card.Text) int {
	i := slices.IndexFunc(text, func(s card.Span) bool { return strings.HasPrefix(s.Text, "\n") })
	if i < 0 {
		return len(text)
	}
	return i
}

func dueWords(l card.Layout, task Task, now time.Time) string {
	if task.Stopped {
		return "clock stopped for the team's answer"
	}
	return readiness.DueWords(l, task.Due, now)
}

func productLine(task Task) card.Line {
	details := card.Join(card.People(task.Owners), readiness.TargetDate(task.TargetDate))
	line := card.NewLine(card.None, card.Strong(card.Clip(task.Title(), 80)), card.Plain(" · "+details))
	ref := tools.AssessmentRef{AssessmentID: task.AssessmentID}
	line.Actions = []card.Action{card.Button("Review", "get_assessment", ref)}
	if task.Assignee.IsZero() {
		line.Actions = append(line.Actions, review.Buttons{ProductVersion: task.ProductVersion}.Take())
	}
	return line
}

func taskLine(buttons review.Buttons, task Task) card.Line {
	services := strings.Join(task.Services, ", ")
	switch task.Kind {
	case store.TaskEvidence:
		return evidenceLine(buttons, task)
	case store.TaskWaiver:
		return buttons.WaiverLine(*task.Waiver)
	case store.TaskRequest:
		return buttons.RequestLine(*task.Request)
	case store.TaskCarried:
		return carriedLine(buttons, task.Submissions)
	case store.TaskStart:
		line := card.NewLine(card.Idle, card.Plain("READY, and not started: "+services))
		line.Actions = serviceButtons(buttons, "Start", task.Services, rules.ServiceRunning)
		return line
	case store.TaskFinish:
		line := card.NewLine(card.Running, card.Plain("Running: "+services))
		line.Actions = serviceButtons(buttons, "Complete", task.Services, rules.ServiceComplete)
		line.Actions = append(line.Actions, buttons.SetService("Still running", task.Services[0], rules.ServiceRunning))
		return line
	case store.TaskRetest, store.TaskSuppressions:
		return findingsLine(task)
	case store.TaskLeftBehind:
		line := card.WarningLine("The team has moved on to another version.")
		line.Actions = []card.Action{buttons.Cancel()}
		return line
	case store.TaskAnswer:
		return answerLine(task)
	case store.TaskPatch:
		return patchLine(buttons.Layout, task)
	case store.TaskSignOff:
		return signOffLine(buttons, task)
	default:
		return blockerLine(buttons, *task.Blocker)
	}
}

func carriedLine(buttons review.Buttons, submissions []review.Submission) card.Line {
	line := card.NewLine(card.Waiting, card.Plain("Offered again from the last version:"))
	for _, s := range submissions {
		line.Text = append(line.Text, card.Plain("\n"))
		line.Text = append(line.Text, review.DrawSubmission(buttons.Layout, s).Text...)
	}
	line.Actions = []card.Action{buttons.AcceptCarried()}
	return line
}

func serviceButtons(buttons review.Buttons, verb string, services []string, to rules.ServiceStatus) []card.Action {
	var actions []card.Action
	for _, service := range services[:min(len(services), maxServiceButtons)] {
		actions = append(actions, buttons.SetService(verb+" "+service, service, to))
	}
	return actions
}

func signOffLine(buttons review.Buttons, task Task) card.Line {
	waived := waiverWarning(task.Waived)
	line := card.NewLine(card.Done, card.Plain("Nothing stands in the way of a sign-off."))
	line.Note = card.Sentences(
		waived,
		readiness.CoverageGap(task.Coverage),
		review.LeftOutWarning(task.ScopesLeftOut),
		review.UnscannedWarning(task.Unscanned),
		review.ClosureWarning(buttons.Layout, task.MassClosures),
	)
	line.Actions = []card.Action{buttons.SignOff(task.Coverage)}
	return line
}

func waiverWarning(titles []string) string {
	if len(titles) == 0 {
		return ""
	}
	return "It would rest on a waiver for " + strings.Join(titles, ", ") + "."
}

func blockerLine(buttons review.Buttons, b rules.Blocker) card.Line {
	line := card.NewLine(readiness.BlockerMark(b.Kind), card.Plain(b.Text))
	switch b.Kind {
	case rules.BlockServiceBlocked:
		line.Actions = buttons.ServiceActions(b.About, rules.ServiceBlocked, false)
	case rules.BlockServiceStalled, rules.BlockServiceFailed:
		isStalled := b.Kind == rules.BlockServiceStalled
		line.Actions = buttons.ServiceActions(b.About, rules.ServiceRunning, isStalled)
	case rules.BlockNoOwner:
		line.Actions = []card.Action{card.FormButton("Name an owner", "edit", buttons.ProductID)}
	case rules.BlockNotScanned:
		ref := tools.ProductRef{ProductID: buttons.AssessmentID}
		line.Actions = []card.Action{card.Button("What was not assessed", "get_sbom_summary", ref)}
	case rules.BlockWaiverLapsed:
		line.Actions = []card.Action{buttons.RevokeSignOff()}
	}
	return line
}
