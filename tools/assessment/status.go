package assessment

import (
	_ "embed"
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// Status is the result of get_assessment_status: how far the testing has come.
type Status struct {
	readiness.Standing
	Progress *int                    `json:"progress,omitempty"`
	Services []readiness.ServiceLine `json:"services"`
	// Undecided is true while an unanswered question could add a requirement.
	Undecided bool            `json:"undecided"`
	Blockers  []rules.Blocker `json:"blockers"`
}

var getStatus = tools.Define(tools.Tool[tools.AssessmentVersionRef, Status]{
	Name:        "get_assessment_status",
	Description: "An assessment's status, its progress in per cent, and the state of each required service.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         readStatus,
	Card:        statusCard,
	Cues:        statusCues,
	Help:        []tools.Help{{Ask: "status of PRODUCT", Gives: "how far the testing has come"}},
	Questions:   statusQuestions,
})

var statusCues = tools.Cues{
	Topic:    "the status",
	Examples: statusExamples,
	Core:     true,
	Sure: "status, progress, {service} findings, {service} results, findings ... {service}, how far, far along, " +
		"further along, percent, percentage, halfway, target date, due, deadline, overdue, how ... going, " +
		"how ... doing, is going, review ... going, coming along, running, not started, {service} ... done, " +
		"{service} ... pass, {service} ... fail, {service} ... finished, {service} ... complete, " +
		"{service} ... start, test ... completed, test ... finished, test ... done, test ... left, " +
		"test ... remaining, scan ... stand, open or closed, still open, out of intake, still in intake, in scoping, " +
		"stage, phase, update on, where ... stand, where are we, where ... at, how ... looking, tldr, one liner, " +
		"summarise, summarize, open assessment, underway, on track, cancelled",
	Likely: "{service}, done, finished, complete, passed, failed, started, going, state, target, remaining, eta, " +
		"closed, latest",
	Faint: "test, scan, service, assessment, far, result",
}

//go:embed examples/get_assessment_status.txt
var statusExamples string

func readStatus(c *tools.Context, in tools.AssessmentVersionRef) (Status, error) {
	f, err := in.View(c)
	if err != nil {
		return Status{}, err
	}
	v := c.Policy.Evaluate(f, c.Now)
	standing, err := readiness.StandingOf(c, f, v)
	if err != nil {
		return Status{}, err
	}
	return Status{
		Standing:  standing,
		Progress:  readiness.ProgressOf(v),
		Services:  readiness.ServiceLines(c.Policy, v),
		Undecided: len(v.Unanswered) > 0,
		Blockers:  tools.OrEmpty(v.Blockers),
	}, nil
}

// statusCard leads with the target date, the testing, and the blockers that hold up a service.
func statusCard(l card.Layout, r Status) card.Card {
	var part card.Card
	if r.Status.Open() {
		part.Add("", targetLine(l, r))
	}
	readiness.AddServices(&part, r.Services, r.Progress, r.Undecided)
	isAboutOther := func(b rules.Blocker) bool { return !b.IsService() }
	readiness.AddBlockers(&part, r.ProductVersion, slices.DeleteFunc(slices.Clone(r.Blockers), isAboutOther), r.AsOf)
	return readiness.ProductCard(l, r.Standing, readiness.LeadStatus, part)
}

func targetLine(l card.Layout, r Status) card.Line {
	target := readiness.TargetDate(r.TargetDate)
	today := r.AsOf.In(l.Zone).Format(time.DateOnly)
	switch {
	case target == "":
		return card.PlainLine("It has no target date.")
	case r.TargetDate < today:
		return card.NewLine(card.Warning, card.Strong(target), card.Plain(", which has passed"))
	default:
		return card.NewLine(card.None, card.Strong(target))
	}
}
