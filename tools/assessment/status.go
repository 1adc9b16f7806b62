package assessment

import (
	_ "embed"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// Status is the result of get_assessment_status: how far the testing has come.
type Status struct {
	tools.ProductVersion
	Verdict  string                  `json:"readiness"`
	Stage    rules.Stage             `json:"stage"`
	Progress *int                    `json:"progress,omitempty"`
	Services []readiness.ServiceLine `json:"services"`
	// Undecided is true while an unanswered question could add a requirement.
	Undecided bool            `json:"undecided"`
	Blockers  []rules.Blocker `json:"blockers"`
	tools.Basis
}

var getStatus = tools.Define(tools.Tool[tools.AssessmentRef, Status]{
	Name:        "get_assessment_status",
	Description: "An assessment's status, its progress in per cent, and the state of each required service.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         readStatus,
	Card:        statusCard,
	Cues:        statusCues,
	Help:        []tools.Help{{Ask: "status of PRODUCT", Gives: "how far the testing has come"}},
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

func readStatus(c *tools.Context, in tools.AssessmentRef) (Status, error) {
	f, err := in.Load(c, tools.View)
	if err != nil {
		return Status{}, err
	}
	v := c.Policy.Evaluate(f, c.Now)
	return Status{
		ProductVersion: tools.ProductVersionOf(f),
		Verdict:        readiness.VerdictText(v),
		Stage:          rules.StageOf(f, v),
		Progress:       readiness.ProgressOf(v),
		Services:       readiness.ServiceLines(c.Policy, v),
		Undecided:      len(v.Unanswered) > 0,
		Blockers:       tools.OrEmpty(v.Blockers),
		Basis:          tools.BasisOf(c),
	}, nil
}

func statusCard(l card.Layout, r Status) card.Card {
	c := card.Card{
		Title:    card.Join("Status", r.Title()),
		Subtitle: readiness.Subtitle(r.ProductVersion),
		Footer:   tools.Footer(l, r.Basis),
	}
	readiness.AddServices(&c, r.Services, r.Progress, r.Undecided)
	readiness.AddBlockers(&c, r.ProductVersion, r.Blockers, r.AsOf)
	return c
}
