package controls

import (
	"cmp"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

var statusOptions = []card.Option{
	{Label: "Implemented", Value: string(rules.Implemented)},
	{Label: "Partial", Value: string(rules.Partial)},
	{Label: "Not implemented", Value: string(rules.NotImplemented)},
	{Label: "Not assessed", Value: string(rules.NotAssessed)},
}

// updateForm asks which control is meant, unless it was given one. Its fields start empty, so it sends only changes.
func updateForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	all, err := loadInventory(c)
	if err != nil {
		return card.Form{}, err
	}
	const keep = "Leave a field empty to keep it."
	form := card.Form{
		Title:  "Update a control",
		Submit: "Save",
		Intro:  card.Text{card.Plain(keep)},
		Fields: []card.Field{
			{Name: "status", Label: "Status", Kind: card.ChoiceField, Optional: true, Options: statusOptions},
			{Name: "owner", Label: "Owner", Optional: true, Hint: "A team or a person. “none” clears it."},
			{Name: "title", Label: "Title", Optional: true},
			{Name: "description", Label: "Description", Kind: card.TextField, Optional: true},
		},
	}

	typed := in.Given.Take("control_id")
	if typed == "" {
		idField := card.Field{Name: "control_id", Label: "Control", Hint: "Such as NIST-AU-2 or CIS-8.2."}
		form.Fields = append([]card.Field{idField}, form.Fields...)
		return form, nil
	}
	control, err := all.find(typed)
	if err != nil {
		return card.Form{}, err
	}
	form.Arguments = card.Args{"control_id": control.ID}
	form.Intro = card.Text{
		card.Strong(control.ID),
		card.Plain(" " + control.Title),
		card.Plainf("\nNow %s, and owned by %s. %s", card.Words(control.Status), cmp.Or(control.Owner, "nobody"), keep),
	}
	return form, nil
}
