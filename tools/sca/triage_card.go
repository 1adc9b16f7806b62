package sca

import (
	"fmt"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

// triageButton opens the form for one finding of the product or assessment that ref names.
func triageButton(ref string, f scan.Finding, seen tools.Seen) card.Action {
	arguments := card.Args{"product_id": ref, "id": f.ID(), "component": f.Label(), "seen": seen.Token}
	button := card.Button("Triage", "triage_vulnerability", arguments)
	button.Intent.About = []string{ref}
	return button.WithForm("triage", card.Clip(f.ID()+" in "+f.Label(), 200))
}

func triageForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}

	decision := card.Field{
		Name:  "decision",
		Label: "Decision",
		Kind:  card.ChoiceField,
		Hint:  "It holds in later versions while the component is the same.",
		Options: []card.Option{
			{Label: "Not affected", Value: string(rules.NotAffected)},
			{Label: "Fixed", Value: string(rules.Fixed)},
			{Label: "Accept the risk until a date", Value: string(rules.Accepted)},
			{Label: "Affected (undo a decision)", Value: string(rules.Affected)},
		},
	}
	reason := card.Field{
		Name:      "reason",
		Label:     "Reason",
		Kind:      card.TextField,
		MaxLength: 500,
		Hint:      "Only the owners and reviewers see this.",
	}
	until := card.Field{
		Name:     "until",
		Label:    "Last day",
		Kind:     card.DateField,
		Optional: true,
		Hint:     fmt.Sprintf("Only for an accepted risk. At most %d days from now.", c.Policy.MaxWaiver/rules.Day),
	}
	return card.Form{
		Title:  "Triage a finding",
		Submit: "Decide",
		Intro:  tools.FormIntro(f, in.Topic),
		Fields: []card.Field{decision, reason, until},
	}, nil
}

func triagedCard(l card.Layout, r Triaged) card.Card {
	only := ""
	if r.Blocking > 0 {
		only = onlyBlocking
	}
	back := scan.FindingsButton("Back to the findings", scan.FindingsRef(r.ProductVersion), only)

	c := card.Card{
		Mark:     card.Done,
		Title:    card.Join("Triaged", r.Title()),
		Subtitle: card.Text{card.Plain(card.Number(r.Blocking) + " still blocking sign-off")},
		Actions:  []card.Action{back},
	}
	shown := r.Findings[:min(len(r.Findings), findingsPerPage)]
	c.Add("", scan.FindingLines(l, shown)...)
	return c
}
