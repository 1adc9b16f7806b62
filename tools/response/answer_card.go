package response

import (
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

const answerFormName = "answer_fix_request"

// everyProduct is the form's choice for all of an owner's products. No product can have it as an id.
const everyProduct = "*"

// maxProductChoices leaves room for [everyProduct] in Slack's longest menu.
const maxProductChoices = 99

var answerOptions = []card.Option{
	{Label: "We are fixing it", Value: "fixing"},
	{Label: "We have fixed it", Value: "fixed"},
	{Label: "We think it does not affect us", Value: "not_affected"},
	{Label: "We need help", Value: "need_help"},
}

func answerLabel(value string) string {
	for _, option := range answerOptions {
		if option.Value == value {
			return option.Label
		}
	}
	return card.Words(value)
}

func answerButton(id string) card.Action {
	button := card.FormButton("Answer", answerFormName).AsPrimary()
	button.Intent.Topic = id
	return button
}

func answerForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	v, err := VulnerabilityRef{ID: idOf(in)}.load(c)
	if err != nil {
		return card.Form{}, err
	}
	products, err := toAnswerFor(c, v, "")
	if err != nil {
		return card.Form{}, err
	}

	return card.Form{
		Title:     "Answer the reviewers",
		Submit:    "Send",
		Intro:     card.Text{card.Strong(v.id), card.Plain("\n" + whatCountsAsFixed)},
		Arguments: card.Args{"id": v.id},
		Fields: []card.Field{
			productField(products),
			{Name: "answer", Label: "Answer", Kind: card.ChoiceField, Options: answerOptions},
			{
				Name:      "note",
				Label:     "Note",
				Kind:      card.TextField,
				Optional:  true,
				MaxLength: 500,
				Hint:      "Only the owners and reviewers see this.",
			},
		},
	}, nil
}

func productField(products []Standing) card.Field {
	var options []card.Option
	if len(products) > 1 {
		options = []card.Option{{Label: "All " + card.Count(len(products), "product"), Value: everyProduct}}
	}
	for _, s := range products[:min(len(products), maxProductChoices)] {
		options = append(options, card.Option{Label: card.Clip(s.ProductName, 70), Value: s.ProductID})
	}
	return card.Field{
		Name:    "product_id",
		Label:   "Product",
		Kind:    card.ChoiceField,
		Initial: options[0].Value,
		Options: options,
	}
}

func answersCard(l card.Layout, a Answers) card.Card {
	p := a.Progress
	c := card.Card{
		Title:   card.Join("Answer noted", card.Clip(p.ID, 60)),
		Actions: []card.Action{scan.ResponseButton("Where it stands", p.ID)},
		Footer:  card.Text{card.Plain(whatCountsAsFixed)},
	}
	c.Add("", productLines(l, p)...)
	return c
}

func describeAnswer(l card.Layout, a store.FixAnswer) string {
	text := card.Clip(a.Given.By.Label(), 40) + ", " + l.Date(a.Given.At) + ": " + answerLabel(a.Status) + "."
	if note := a.Given.Reason; note != "" {
		text += " “" + card.Clip(note, 200) + "”"
	}
	return text
}
