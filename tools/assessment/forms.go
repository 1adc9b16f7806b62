package assessment

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

func createForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	if err := edit.CheckOpenable(c, f); err != nil {
		return card.Form{}, err
	}
	if c.Caller.Role < tools.Reviewer && !f.Assessment.IsLive() {
		return askForm(c, f), nil
	}
	return card.Form{
		Title:     "Open an assessment",
		Submit:    "Open it",
		Intro:     tools.FormIntro(f, ""),
		Arguments: card.Args{"product_id": f.Product.ID},
		Fields:    []card.Field{edit.TargetField},
	}, nil
}

// askForm is for a team. One that asks for an assessment expects security to hear of it.
func askForm(c *tools.Context, f rules.Facts) card.Form {
	days := card.Count(c.Policy.ReviewWithinDays, "working day")
	within := card.Plain(". This asks security for a review. They have " + days + " to answer.")
	return card.Form{
		Title:     "Open an assessment",
		Submit:    "Open it",
		Intro:     append(tools.FormIntro(f, ""), within),
		Arguments: card.Args{"product_id": f.Product.ID, "ask_for": string(rules.RequestReview)},
		Fields:    []card.Field{edit.TargetField},
	}
}

var statusOptions = []card.Option{
	{Label: "Intake", Value: string(rules.StatusIntake)},
	{Label: "Scoping", Value: string(rules.StatusScoping)},
	{Label: "In progress", Value: string(rules.StatusInProgress)},
	{Label: "Blocked", Value: string(rules.StatusBlocked)},
	{Label: "Cancelled", Value: string(rules.StatusCancelled)},
}

func statusForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := edit.LoadOpen(c, in)
	if err != nil {
		return card.Form{}, err
	}
	a := f.Assessment
	hint := "Now " + card.Words(a.Status) + ". Cancelling is final, and its evidence stops counting."
	return card.Form{
		Title:     "Move the assessment",
		Submit:    "Move it",
		Intro:     tools.FormIntro(f, a.ID),
		Arguments: card.Args{"assessment_id": a.ID, "seen": tools.SeenOf(c, f.Product).Token},
		Fields: []card.Field{
			{Name: "status", Label: "Status", Kind: card.ChoiceField, Options: statusOptions, Hint: hint},
			{Name: "reason", Label: "Reason", Kind: card.TextField, Optional: true, MaxLength: 500},
		},
	}, nil
}
