package evidence

import (
	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/scan"
)

var contentFields = []card.Field{
	{Name: "url", Label: "Link", Optional: true, MaxLength: 2000, Hint: "Give one of a link, a file and a text."},
	{
		Name:     "file_id",
		Label:    "File",
		Kind:     card.FileField,
		Optional: true,
		Hint:     "For over 10 MB, send it to me in a direct message.",
	},
	{Name: "text", Label: "Text", Kind: card.TextField, Optional: true},
}

var vaultField = card.Field{
	Name:      "url",
	Label:     "Vault entry",
	MaxLength: 500,
	Hint:      "Only a reference, such as a link or op://Security/Gateway. Never the password itself.",
}

var expiresField = card.Field{Name: "expires", Label: "Valid until", Kind: card.DateField, Optional: true}

// submitForm asks for one piece of evidence. The topic is its type; with no topic, the form asks for that too.
func submitForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	if given, _ := FindType(c.Policy, in.Given["evidence_type"]); given == rules.CredentialsType {
		in.Given.Take("evidence_type")
		in.Topic = given
	}
	form := card.Form{
		Title:     "Submit evidence",
		Submit:    "Submit",
		Intro:     tools.FormIntro(f, ""),
		Arguments: card.Args{"product_id": in.About[0]},
	}
	typeField := card.Field{Name: "evidence_type", Label: "Type", Kind: card.ChoiceField}
	for _, t := range c.Policy.EvidenceTypes {
		typeField.Options = append(typeField.Options, card.Option{Label: t.Title, Value: t.Name})
		if t.Name == in.Topic {
			form.Arguments["evidence_type"] = t.Name
			form.Intro = append(tools.FormIntro(f, t.Title), card.Plain("\n"+t.How))
		}
	}

	if in.Topic == rules.CredentialsType {
		form.Fields = []card.Field{vaultField}
		if in.Given["text"] != "" { // the tool takes a reference as either argument
			form.Fields[0].Name = "text"
		}
		return form, nil
	}
	if in.Topic == "" {
		form.Fields = append(form.Fields, typeField)
	}
	form.Fields = append(form.Fields, contentFields...)
	if in.Topic == "" || in.Topic == rules.SBOMType {
		form.Fields = append(form.Fields, scopeField(f))
	}
	if in.Given["expires"] != "" {
		form.Fields = append(form.Fields, expiresField)
	}
	return form, nil
}

func scopeField(f rules.Facts) card.Field {
	hint := "For an SBOM: the part of the product, such as backend. It replaces only an SBOM of the same scope. " +
		"If this is empty, the file's own subject is used."
	var names []string
	if f.Assessment != nil && f.Assessment.Status.Open() {
		names = tools.Convert(f.Assessment.SBOMScopes(), func(s rules.SBOMScope) string { return s.Name })
	}
	if len(names) > 0 {
		hint += " So far: " + scan.ScopeNames(names) + "."
	}
	return card.Field{Name: "scope", Label: "Scope", Optional: true, MaxLength: 200, Hint: hint}
}
