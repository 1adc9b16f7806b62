package evidence

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/edit"
)

// maxRetractable keeps the form's choices within Slack's limit.
const maxRetractable = 50

// retractForm offers what the caller could take back, newest first.
func retractForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := loadForRetraction(c, in)
	if err != nil {
		return card.Form{}, err
	}
	var items []rules.Evidence
	if f.Assessment != nil {
		items = f.Assessment.Evidence
	}

	field := card.Field{Name: "evidence_id", Label: "Evidence", Kind: card.ChoiceField}
	named := in.Given.Take("evidence_type")
	for _, item := range slices.Backward(items) {
		if !mayRetract(c, f, item) || len(field.Options) == maxRetractable {
			continue
		}
		label := card.Clip(card.Join(item.ID, c.Policy.Title(item.Type), item.File.Name), 70)
		field.Options = append(field.Options, card.Option{Label: label, Value: item.ID})
		if field.Initial == "" && (named == "" || named == item.Type) {
			field.Initial = item.ID
		}
	}
	if len(field.Options) == 0 {
		const format = "Nothing that you submitted for %s awaits review, so there is nothing to take back."
		return card.Form{}, tools.Refuse(tools.Conflict, format, tools.ProductVersionOf(f).Title())
	}
	return card.Form{
		Title:  "Take back evidence",
		Submit: "Take it back",
		Intro:  tools.FormIntro(f, ""),
		Fields: []card.Field{field},
	}, nil
}

// loadForRetraction loads the assessment of the evidence that was named, or else the form's product.
func loadForRetraction(c *tools.Context, in tools.FormRequest) (rules.Facts, error) {
	id := in.Given["evidence_id"]
	if id == "" {
		return in.Load(c)
	}
	f, item, err := edit.EvidenceRef{EvidenceID: id}.Load(c)
	if err != nil {
		return rules.Facts{}, err
	}
	if err := checkRetractable(c, f, *item); err != nil {
		return rules.Facts{}, err
	}
	return f, nil
}
