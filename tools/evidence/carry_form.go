package evidence

import (
	"prodsec/tools"
	"prodsec/tools/card"
)

// carryForm lists what would be offered, and asks for nothing more.
func carryForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	items, err := evidenceToCarry(c, f)
	if err != nil {
		return card.Form{}, err
	}

	intro := append(tools.FormIntro(f, ""), card.Plain("\nA reviewer must accept each of these again:"))
	for _, item := range items {
		intro = append(intro, card.Plain("\n• "+card.Join(c.Policy.Title(item.Type), item.Scope, item.ID)))
	}
	return card.Form{
		Title:       "Offer earlier evidence",
		Submit:      "Offer it",
		Intro:       intro,
		Arguments:   card.Args{"product_id": tools.RefOf(tools.ProductVersionOf(f))},
		OnlyConfirm: true,
	}, nil
}
