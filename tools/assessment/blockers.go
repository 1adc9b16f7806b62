package assessment

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// Blockers is the result of get_blockers.
type Blockers struct {
	readiness.Standing
	Blockers []rules.Blocker `json:"blockers"`
}

var getBlockers = tools.Define(tools.Tool[tools.AssessmentVersionRef, Blockers]{
	Name:        "get_blockers",
	Description: "What is blocking one assessment or product: who must act on each, since when, and by which rule.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         findBlockers,
	Card:        blockersCard,
	Commands:    []tools.Command{{Name: "/blockers", Argument: "assessment_id"}},
	Help: []tools.Help{
		{Ask: "blockers", Gives: "what is in the way, everywhere or for one product"},
		{Ask: "/blockers [PRODUCT]", Gives: "what is in the way"},
	},
	Questions: blockersQuestions,
})

func findBlockers(c *tools.Context, in tools.AssessmentVersionRef) (Blockers, error) {
	f, err := in.View(c)
	if err != nil {
		return Blockers{}, err
	}
	v := c.Policy.Evaluate(f, c.Now)
	standing, err := readiness.StandingOf(c, f, v)
	if err != nil {
		return Blockers{}, err
	}
	return Blockers{Standing: standing, Blockers: tools.OrEmpty(v.Blockers)}, nil
}

func blockersCard(l card.Layout, r Blockers) card.Card {
	var part card.Card
	count := card.Strong("No blockers")
	if len(r.Blockers) > 0 {
		count = card.Strong(card.Count(len(r.Blockers), "blocker"))
	}
	part.Add("", card.NewLine(card.None, count, card.Plain(" in the way.")))
	readiness.AddBlockers(&part, r.Standing, r.Blockers)
	if len(r.Blockers) > 0 && r.AssessmentID != "" {
		part.Actions = []card.Action{card.FormButton("Snooze in digests", "snooze", r.AssessmentID)}
	}
	return readiness.ProductCard(l, r.Standing, readiness.LeadBlockers, part)
}
