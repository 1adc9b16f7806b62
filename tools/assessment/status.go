package assessment

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// Status is how far an assessment's testing has come.
type Status struct {
	tools.ProductVersion
	Verdict  string                  `json:"readiness"`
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
	Run:         runGetStatus,
	Card:        statusCard,
	Cues:        statusCues,
	Help:        []tools.Help{{Ask: "status of PRODUCT", Gives: "how far the testing has come"}},
})

func runGetStatus(c *tools.Context, in tools.AssessmentRef) (Status, error) {
	f, err := in.Load(c, tools.View)
	if err != nil {
		return Status{}, err
	}
	v := c.Policy.Evaluate(f, c.Now)
	return Status{
		ProductVersion: tools.ProductVersionOf(f), Verdict: readiness.VerdictText(v), Progress: readiness.ProgressOf(v),
		Services: readiness.ServiceLines(c.Policy, v), Undecided: len(v.Unanswered) > 0, Blockers: tools.OrEmpty(v.Blockers), Basis: tools.BasisOf(c),
	}, nil
}

func statusCard(l card.Layout, r Status) card.Card {
	c := card.Card{Title: card.Join("Status", r.Title()), Subtitle: readiness.Subtitle(r.ProductVersion), Footer: tools.Footer(l, r.Basis)}
	readiness.AddServices(&c, r.Services, r.Progress, r.Undecided)
	readiness.AddBlockers(&c, r.ProductVersion, r.Blockers, r.AsOf)
	return c
}
