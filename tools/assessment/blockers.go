package assessment

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// Blockers is what is in the way of one assessment.
type Blockers struct {
	tools.ProductVersion
	Blockers []rules.Blocker `json:"blockers"`
	tools.Basis
}

var getBlockers = tools.Define(tools.Tool[tools.AssessmentRef, Blockers]{
	Name:        "get_blockers",
	Description: "What is blocking one assessment or product: who must act on each, since when, and by which rule.",
	Class:       tools.Read,
	Audience:    tools.Members,
	Run:         runGetBlockers,
	Card:        blockersCard,
	Commands:    []tools.Command{{Name: "/blockers", Argument: "assessment_id"}},
	Cues:        blockerCues,
	Help:        []tools.Help{{Ask: "blockers", Gives: "what is in the way, everywhere or for one product"}, {Ask: "/blockers [PRODUCT]", Gives: "what is in the way"}},
})

func runGetBlockers(c *tools.Context, in tools.AssessmentRef) (Blockers, error) {
	f, err := in.Load(c, tools.View)
	if err != nil {
		return Blockers{}, err
	}
	return Blockers{ProductVersion: tools.ProductVersionOf(f), Blockers: tools.OrEmpty(c.Policy.Evaluate(f, c.Now).Blockers), Basis: tools.BasisOf(c)}, nil
}

func blockersCard(l card.Layout, r Blockers) card.Card {
	c := card.Card{Mark: card.Blocked, Title: card.Join(card.Count(len(r.Blockers), "blocker"), r.Title()), Subtitle: readiness.Subtitle(r.ProductVersion), Footer: tools.Footer(l, r.Basis)}
	if len(r.Blockers) == 0 {
		c.Mark, c.Title = card.None, card.Join("No blockers", r.Title())
	} else if r.AssessmentID != "" {
		c.Actions = []card.Action{tools.FormButton("Snooze in digests", "snooze", r.ProductVersion)}
	}
	readiness.AddBlockers(&c, r.ProductVersion, r.Blockers, r.AsOf)
	return c
}
