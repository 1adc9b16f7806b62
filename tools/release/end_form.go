package release

import (
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

const endFormName = "end_version"

// maxVersionChoices is the length of Slack's longest menu.
const maxVersionChoices = 100

func endForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	live, err := c.LiveVersions(f.Product.ID)
	if err != nil {
		return card.Form{}, err
	}
	if len(live) == 0 {
		return card.Form{}, tools.Refuse(tools.Conflict, "%s has no live version.", f.Product.Name)
	}

	field := card.Field{Name: "version", Label: "Version", Kind: card.ChoiceField}
	isAsked := func(v rules.Facts) bool { return rules.SameVersion(v.Version.Name, in.Given["version"]) }
	if i := slices.IndexFunc(live, isAsked); i >= 0 && in.Given["version"] != "" {
		in.Given["version"] = live[i].Assessment.ID
	}
	for _, v := range live[:min(len(live), maxVersionChoices)] {
		label := card.Clip(tools.ProductVersionOf(v).Title(), 60)
		if rules.StageOf(v, c.Policy.Evaluate(v, c.Now)) == rules.StageAtRisk {
			label += " (at risk)"
		}
		field.Options = append(field.Options, card.Option{Label: label, Value: v.Assessment.ID})
	}

	const effect = "\nEnd a version that no longer runs anywhere. It will not be watched, and its gate will be closed."
	return card.Form{
		Title:     "End a version",
		Submit:    "End it",
		Intro:     card.Text{card.Strong(f.Product.Name), card.Plain(effect)},
		Arguments: card.Args{"product_id": f.Product.ID},
		Fields:    []card.Field{field},
	}, nil
}
