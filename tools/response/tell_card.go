package response

import (
	"cmp"
	"slices"

	"prodsec/tools"
	"prodsec/tools/card"
)

// idOf returns the vulnerability that a form is about: its topic, or else the id that it was filled in with.
func idOf(in tools.FormRequest) string { return cmp.Or(in.Given.Take("id"), in.Topic) }

var (
	dueField  = card.Field{Name: "due", Label: "Fix by", Kind: card.DateField}
	noteField = card.Field{
		Name:      "note",
		Label:     "Note",
		Kind:      card.TextField,
		Optional:  true,
		MaxLength: 500,
		Hint:      "Every owner who is told reads this, so name no product.",
	}
)

func tellForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	v, err := VulnerabilityRef{ID: idOf(in)}.load(c)
	if err != nil {
		return card.Form{}, err
	}
	all, err := surveyKnown(c, v)
	if err != nil {
		return card.Form{}, err
	}
	live := toTell(all, NotTold)
	notLive := toTell(all, NotLive)

	intro := " is in a live version of " + card.Count(len(live), "product") + " that I have yet to tell. " +
		"Each owner gets one message. A product that has been told is not told again, and keeps its date."
	form := card.Form{
		Title:     "Tell the owners",
		Submit:    "Tell them",
		Intro:     card.Text{card.Strong(v.id), card.Plain(intro)},
		Arguments: card.Args{"id": v.id},
		Fields:    []card.Field{dueField, noteField},
	}
	if len(notLive) > 0 {
		form.Fields = append(form.Fields, productsField(len(live), len(notLive)))
	}
	return form, nil
}

func productsField(live, notLive int) card.Field {
	field := card.Field{
		Name:    "products",
		Label:   "Whom to tell",
		Kind:    card.ChoiceField,
		Initial: liveProducts,
		Options: []card.Option{
			{Label: "Live versions: " + card.Count(live, "product"), Value: liveProducts},
			{Label: "Also those not signed off: " + card.Count(live+notLive, "product"), Value: allProducts},
		},
	}
	if live == 0 {
		field.Initial = allProducts
	}
	return field
}

// toldCard is the card that follows the response, with what the call did above it.
func toldCard(l card.Layout, t Told) card.Card {
	text := "There was nobody new to tell, so I sent no message."
	if t.Products > 0 {
		text = "I am asking " + card.Count(t.Owners, "owner") + " of " + card.Count(t.Products, "product") +
			" to fix it by " + tools.FormatDeadline(t.Due, l.Zone) + "."
	}
	return ledBy(text, progressCard(l, t.Progress))
}

func ledBy(text string, c card.Card) card.Card {
	lead := card.Section{Lines: []card.Line{card.NewLine(card.None, card.Strong(text))}}
	c.Sections = slices.Insert(c.Sections, 0, lead)
	return c
}
