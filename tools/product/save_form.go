package product

import (
	"cmp"
	"maps"
	"slices"

	"prodsec/rules"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/clue"
	"prodsec/tools/edit"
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
	typeField        = card.Field{Name: "type", Label: "Type", Optional: true}
	environmentField = card.Field{Name: "environment", Label: "Environment", Optional: true}
	repositoryField  = card.Field{Name: "repository_url", Label: "Repository", Optional: true}
	testURLField     = card.Field{Name: "test_url", Label: "Test URL", Optional: true}
)

// intakeForm asks for little. It has a field for another detail only if that was given.
func intakeForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	const intro = "Your answers decide which testing and evidence it needs. “Don't know” is fine for now."
	fields := []card.Field{
		{Name: "name", Label: "Name", MaxLength: tools.MaxName},
		versionField,
		{Name: "owners", Label: "Owners", Kind: card.PeopleField, Initial: c.Caller.SlackID},
		channelField,
		edit.TargetField,
	}
	for _, field := range []card.Field{typeField, environmentField, repositoryField, testURLField} {
		if in.Given[field.Name] != "" {
			fields = append(fields, field)
		}
	}
	if in.Given["labels"] != "" || in.Given["label_lines"] != "" {
		fields = append(fields, labelsField(nil, in.Given))
	}
	form := card.Form{
		Title:  "Register a product",
		Submit: "Register",
		Intro:  card.Text{card.Plain(intro)},
		Fields: append(fields, answerFields(c, nil, in.Given)...),
	}
	clue.TakeReasons(c.Policy, rules.Facts{}, in.Given).Apply(&form)
	return form, nil
}

// editForm starts with its details empty and the present values as hints, so that it sends only what is changed.
func editForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	if in.Given["owners"] != "" && c.Caller.Role < tools.Admin {
		return card.Form{}, onlyAdminsSetOwners()
	}

	p := f.Product
	version := detailField(versionField, f.Version.Name)
	version.Hint += " A new version starts NOT READY."
	fields := []card.Field{detailField(card.Field{Name: "name", Label: "Name"}, p.Name), version}
	if c.Caller.Role == tools.Admin {
		owners := card.Field{Name: "owners", Label: "Owners", Kind: card.PeopleField}
		fields = append(fields, detailField(owners, card.People(p.Owners)))
	}
	fields = append(fields,
		detailField(channelField, p.Channel),
		detailField(edit.TargetField, tools.ProductVersionOf(f).TargetDate),
		detailField(typeField, p.Type),
		detailField(environmentField, p.Environment),
		detailField(repositoryField, p.RepositoryURL),
		detailField(testURLField, p.TestURL),
		labelsField(p.Labels, in.Given),
	)
	return card.Form{
		Title:     "Edit the product",
		Submit:    "Save",
		Intro:     tools.FormIntro(f, ""),
		Arguments: saveArguments(c, f, in.About[0]),
		Fields:    append(fields, answerFields(c, f.Version.Answers, in.Given)...),
	}, nil
}

// answersForm asks the open questions, and those to which an answer was given or is suggested.
func answersForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	isOpen := map[string]bool{}
	for _, q := range c.Policy.Evaluate(f, c.Now).Unanswered {
		isOpen["answers."+q.Field] = true
	}
	reasons := clue.TakeReasons(c.Policy, f, in.Given)
	for field := range reasons {
		isOpen["answers."+field] = true
	}
	fields := answerFields(c, f.Version.Answers, in.Given)
	fields = slices.DeleteFunc(fields, func(field card.Field) bool {
		return !isOpen[field.Name] && in.Given[field.Name] == ""
	})
	title := "Open questions"
	if len(fields) > len(isOpen) {
		title = "Answers"
	}
	form := card.Form{
		Title:     title,
		Submit:    "Save",
		Intro:     tools.FormIntro(f, ""),
		Arguments: saveArguments(c, f, in.About[0]),
		Fields:    fields,
	}
	reasons.Apply(&form)
	return form, nil
}

func versionForm(c *tools.Context, in tools.FormRequest) (card.Form, error) {
	f, err := in.Load(c)
	if err != nil {
		return card.Form{}, err
	}
	fields := []card.Field{versionField, edit.TargetField}
	note := card.Plain("\nThe next version starts NOT READY. Check that these answers still hold.")
	return card.Form{
		Title:     "Start the next version",
		Submit:    "Start",
		Intro:     append(tools.FormIntro(f, ""), note),
		Arguments: saveArguments(c, f, f.Product.ID),
		Fields:    append(fields, answerFields(c, f.Version.Answers, in.Given)...),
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

// answerFields has a field for each question that is asked of a product, once the given answers replace its own.
func answerFields(c *tools.Context, present rules.Answers, given card.Given) []card.Field {
	changes := givenAnswers(c, given)
	merged := rules.Answers{}
	maps.Copy(merged, present)
	maps.Copy(merged, changes)

	questions, _ := c.Policy.Asked(merged)
	_, known := c.Policy.Asked(present)
	return tools.Convert(questions, func(q rules.Question) card.Field {
		_, isGiven := changes[q.Field]
		return answerField(q, known[q.Field], isGiven)
	})
}

// givenAnswers returns the valid answers among a form's initial values.
func givenAnswers(c *tools.Context, given card.Given) rules.Answers {
	answers := rules.Answers{}
	for _, field := range c.Policy.Fields() {
		text := given["answers."+field]
		answer, err := c.ParseAnswer(field, rules.Answer(text))
		if text != "" && err == nil {
			answers[field] = answer
		}
	}
	return answers
}

// answerField makes a field that sends nothing unless the person changes the answer.
// If an answer was given, the field sends whatever is chosen.
func answerField(q rules.Question, present rules.Answer, isGiven bool) card.Field {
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
	if q.Type == rules.YesOrNo {
		field.Options = []card.Option{{Label: "Yes", Value: string(rules.Yes)}, {Label: "No", Value: string(rules.No)}}
	}
	for _, choice := range q.Choices {
		field.Options = append(field.Options, card.Option{Label: card.Words(choice), Value: choice})
	}
	field.Options = append(field.Options, card.Option{Label: "Don't know", Value: card.Unknown})
	if isGiven {
		if present != "" {
			field.Hint = "Now " + card.Words(present) + "."
		}
		return field
	}

	field.Initial = card.Unchanged
	selected := cmp.Or(string(present), card.Unknown)
	for i, option := range field.Options {
		if option.Value == selected {
			field.Options[i].Value = card.Unchanged
		}
	}
	return field
}
