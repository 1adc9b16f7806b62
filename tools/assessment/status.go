package assessment

import (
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
	Help:        []tools.Help{{Ask: "status of PRODUCT", Gives: "how far the testing has come"}},
	Questions:   statusQuestions,
})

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
	readiness.AddServices(&part, l, r.Services, r.Progress, r.Undecided)
	isAboutOther := func(b rules.Blocker) bool { return !b.IsService() }
	readiness.AddBlockers(&part, r.Standing, slices.DeleteFunc(slices.Clone(r.Blockers), isAboutOther))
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
