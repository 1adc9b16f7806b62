package assessment

import (
	_ "embed"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// Blockers is the result of get_blockers.
type Blockers struct {
	tools.ProductVersion
	Stage    rules.Stage     `json:"stage"`
	Blockers []rules.Blocker `json:"blockers"`
	tools.Basis
}

var getBlockers = tools.Define(tools.Tool[tools.AssessmentRef, Blockers]{
	Name:        "get_blockers",
	Description: "What is blocking one assessment or product: who must act on each, since when, and by which rule.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         findBlockers,
	Card:        blockersCard,
	Cues:        blockersCues,
	Commands:    []tools.Command{{Name: "/blockers", Argument: "assessment_id"}},
	Help: []tools.Help{
		{Ask: "blockers", Gives: "what is in the way, everywhere or for one product"},
		{Ask: "/blockers [PRODUCT]", Gives: "what is in the way"},
	},
})

var blockersCues = tools.Cues{
	Topic:    "the blockers",
	Examples: blockersExamples,
	Sure: "blocker, roadblock, impediment, blocking, blocked, unblock, stuck, holding up, holding ... back, held up, " +
		"holdup, hold up, in the way, stopping, waiting on, waiting for, what ... wrong, whose court, our court, " +
		"whose turn, stalled, bottleneck, not moving",
	Likely: "problem, issue, delay, red, obstacle, slow, ball",
}

//go:embed examples/get_blockers.txt
var blockersExamples string

func findBlockers(c *tools.Context, in tools.AssessmentRef) (Blockers, error) {
	f, err := in.Load(c, tools.View)
	if err != nil {
		return Blockers{}, err
	}
	v := c.Policy.Evaluate(f, c.Now)
	return Blockers{
		ProductVersion: tools.ProductVersionOf(f),
		Stage:          rules.StageOf(f, v),
		Blockers:       tools.OrEmpty(v.Blockers),
		Basis:          tools.BasisOf(c),
	}, nil
}

func blockersCard(l card.Layout, r Blockers) card.Card {
	c := card.Card{Subtitle: readiness.Subtitle(r.ProductVersion), Footer: tools.Footer(l, r.Basis)}
	if len(r.Blockers) == 0 {
		c.Title = card.Join("No blockers", r.Title())
		return c
	}

	c.Mark = card.Blocked
	c.Title = card.Join(card.Count(len(r.Blockers), "blocker"), r.Title())
	readiness.AddBlockers(&c, r.ProductVersion, r.Blockers, r.AsOf)
	if r.AssessmentID != "" {
		c.Actions = []card.Action{tools.FormButton("Snooze in digests", "snooze", r.ProductVersion)}
	}
	return c
}
