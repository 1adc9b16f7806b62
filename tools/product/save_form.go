package product

import (
	"cmp"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
)

var saveForms = []tools.Form{
	{Name: "intake", Command: "new", Button: "Register a product", Build: intakeForm},
	{Name: "edit", Build: editForm},
	{Name: "answers", Build: answersForm},
	{Name: "version", Build: versionForm},
}

var (
	versionField = card.Field{Name: "version", Label: "Version", MaxLength: 60}
	channelField = card.Field{
		Name:     "channel",
		Label:    "Team channel",
		Kind:     card.ChannelField,
		Optional: true,
		Hint:     "Once you invite me there, it gets a digest of what the team owes.",
	}
	targetField = card.Field{
		Name:     "target_date",
		Label:    "Target date",
		Kind:     card.DateField,
		Optional: true,
		Hint:     "When you would like to be signed off.",
	}
)

func intakeForm(c *tools.Context, _ tools.FormRequest) (card.Form, error) {
	const intro = "Your answers decide which testing and evidence it needs. “Don't know” is fine for now."
	fields := []card.Field{
		{Name: "name", Label: "Name", MaxLength: tools.MaxName},
		versionField,
		{Name: "owners", Label: "Owners", Kind: card.PeopleField, Initial: c.Caller.SlackID},
		channelField,
		targetField,
	}
	return card.Form{
		Title:  "Register a product",
		Submit: "Register",
		Intro:  card.Text{card.Plain(intro)},
		Fields: append(fields, answerFields(c, nil)...),
	}, nil
}

// editForm starts with its details empty and the present values as hints, so that it sends only what is changed.
func editForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	p := f.Product
	fields := []card.Field{detailField(card.Field{Name: "name", Label: "Name"}, p.Name)}
	if c.Caller.Role == tools.Admin {
		owners := card.Field{Name: "owners", Label: "Owners", Kind: card.PeopleField}
		fields = append(fields, detailField(owners, card.People(p.Owners)))
	}
	fields = append(fields,
		detailField(channelField, p.Channel),
		detailField(targetField, tools.ProductVersionOf(f).TargetDate),
		detailField(card.Field{Name: "type", Label: "Type"}, p.Type),
		detailField(card.Field{Name: "environment", Label: "Environment"}, p.Environment),
		detailField(card.Field{Name: "repository_url", Label: "Repository"}, p.RepositoryURL),
		detailField(card.Field{Name: "test_url", Label: "Test URL"}, p.TestURL),
	)
	return card.Form{
		Title:     "Edit the product",
		Submit:    "Save",
		Intro:     tools.FormIntro(f, ""),
		Arguments: saveArguments(c, f, in.About[0]),
		Fields:    append(fields, answerFields(c, f.Version.Answers)...),
	}, nil
}

func answersForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	isOpen := map[string]bool{}
	for _, q := range c.Policy.Evaluate(f, c.Now).Unanswered {
		isOpen[q.Field] = true
	}
	var fields []card.Field
	questions, answers := c.Policy.Asked(f.Version.Answers)
	for _, q := range questions {
		if isOpen[q.Field] {
			fields = append(fields, answerField(q, answers[q.Field]))
		}
	}
	return card.Form{
		Title:     "Open questions",
		Submit:    "Save",
		Intro:     tools.FormIntro(f, ""),
		Arguments: saveArguments(c, f, in.About[0]),
		Fields:    fields,
	}, nil
}

func versionForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	note := card.Plain("\nThe next version starts NOT READY. Check that these answers still hold.")
	return card.Form{
		Title:     "Start the next version",
		Submit:    "Start",
		Intro:     append(tools.FormIntro(f, ""), note),
		Arguments: saveArguments(c, f, f.Product.ID),
		Fields:    append([]card.Field{versionField, targetField}, answerFields(c, f.Version.Answers)...),
	}, nil
}

// saveArguments ties the call to the answers that the form shows, because changing one may be an approval.
func saveArguments(c *tools.Context, f rules.Facts, ref string) card.Args {
	return card.Args{"product_id": ref, "seen": tools.SeenOf(c, f.Product).Token}
}

// detailField makes a field optional, and shows the present value as its hint.
func detailField(field card.Field, present string) card.Field {
	field.Optional = true
	field.Hint = "Not set."
	if present != "" {
		field.Hint = "Now " + card.Clip(present, 200) + ". Leave this empty to keep it."
	}
	return field
}

// answerFields has a field for each question that is asked of a product with these answers.
func answerFields(c *tools.Context, given rules.Answers) []card.Field {
	questions, answers := c.Policy.Asked(given)
	return tools.Convert(questions, func(q rules.Question) card.Field { return answerField(q, answers[q.Field]) })
}

// answerField makes a field that sends nothing unless the person changes the answer.
func answerField(q rules.Question, present rules.Answer) card.Field {
	field := card.Field{Name: "answers." + q.Field, Label: q.Text}
	if q.Type == rules.Number {
		field.Optional = true
		field.Hint = "A number. Leave it empty if you do not know."
		if present != "" {
			field.Hint = "Now " + string(present) + ". Leave this empty to keep it."
		}
		return field
	}

	field.Kind = card.ChoiceField
	field.Initial = card.Unchanged
	if q.Type == rules.YesOrNo {
		field.Options = []card.Option{{Label: "Yes", Value: string(rules.Yes)}, {Label: "No", Value: string(rules.No)}}
	}
	for _, choice := range q.Choices {
		field.Options = append(field.Options, card.Option{Label: card.Words(choice), Value: choice})
	}
	field.Options = append(field.Options, card.Option{Label: "Don't know", Value: "unknown"})

	selected := cmp.Or(string(present), "unknown")
	for i, option := range field.Options {
		if option.Value == selected {
			field.Options[i].Value = card.Unchanged
		}
	}
	return field
}
