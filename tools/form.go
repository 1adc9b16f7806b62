package tools

import (
	"prodsec/rules"
	"prodsec/tools/card"
)

// A Form asks a person for the arguments of the tool that declares it.
type Form struct {
	// Name is how buttons refer to the form. It must be unique, and must not change: old messages keep their buttons.
	Name string
	// Command, if set, opens the form in Slack: "new" is "/prodsec new". Button is then the label of its button.
	Command, Button string
	// AnyPerson names the person fields that accept someone who is not a full member, such as a leaver.
	// It is here, and not in the field, because a submitted form comes back with only its values.
	AnyPerson []string
	// Build makes the form for the caller. It runs as an audited read, and may refuse.
	// Submitting the form is a separate call, which is authorised again.
	Build func(*Context, FormRequest) (card.Form, error)
}

// A FormRequest says which form to build, and for what.
type FormRequest struct {
	Form string `json:"form"`
	// About names the products or assessments that the form's button is about.
	About []string `json:"about,omitempty"`
	// Topic names a part of one, such as a service.
	Topic string `json:"topic,omitempty" max:"2000"`
	// Given are initial values, from a [FilledFormButton]. The gate puts them in the fields, so Build reads them only
	// to choose which fields to have.
	Given card.Given `json:"given,omitempty"`
	// TooLong names the arguments that the button had no room for.
	TooLong []string `json:"too_long,omitempty"`
}

// BuildFormTool is the name of the gate's own tool, which takes a [FormRequest] and returns a [card.Form].
const BuildFormTool = "get_form_data"

// Load loads the one product that the form is about, if the caller may contribute to it.
// If the request names none, it refuses with the products to choose from.
func (r FormRequest) Load(c *Context) (rules.Facts, error) {
	if len(r.About) == 0 {
		return rules.Facts{}, askForProduct(c)
	}
	if len(r.About) > 1 {
		return rules.Facts{}, BadArgument("about", "This form is about exactly one product.")
	}
	return c.Load(Contribute, "product_id", r.About[0])
}

// FormIntro starts a form with its topic, if it has one, and its product.
func FormIntro(f rules.Facts, topic string) card.Text {
	title := ProductVersionOf(f).Title()
	if topic == "" {
		return card.Text{card.Strong(title)}
	}
	return card.Text{card.Strong(topic), card.Plain(" for " + title)}
}

// SeenByAll is the hint under a field whose text every member can read.
const SeenByAll = "Everyone in the workspace can read this, so leave out findings."

// ReasonField asks for a reason, which is required.
func ReasonField(hint string) card.Field {
	return card.Field{Name: "reason", Label: "Reason", Kind: card.TextField, MaxLength: 500, Hint: hint}
}

// ReasonForm declares a form that asks for a reason, and then for any more fields.
// The button that opens it carries the other arguments.
func ReasonForm(name, title, submit, hint string, more ...card.Field) Form {
	build := func(c *Context, in FormRequest) (card.Form, error) {
		f, err := in.Load(c)
		if err != nil {
			return card.Form{}, err
		}
		fields := append([]card.Field{ReasonField(hint)}, more...)
		return card.Form{Title: title, Submit: submit, Intro: FormIntro(f, in.Topic), Fields: fields}, nil
	}
	return Form{Name: name, Build: build}
}

// FindFormCommand returns the form that "/prodsec text" opens, if there is one.
func (g *Gate) FindFormCommand(text string) (Form, bool) {
	text = rules.Fold(text)
	for _, tool := range g.Definitions() {
		for _, form := range tool.Forms {
			if form.Command != "" && form.Command == text {
				return form, true
			}
		}
	}
	return Form{}, false
}

func (g *Gate) buildFormTool() Definition {
	return Define(Tool[FormRequest, card.Form]{
		Name:        BuildFormTool,
		Description: "The fields of a form. Refused to those who could not submit it.",
		Class:       Direct,
		Run:         g.buildForm,
		// Initial values are pieces of a message, and their own tool has not yet checked them for secrets.
		NeverLogsArguments: true,
	})
}

func (g *Gate) buildForm(c *Context, in FormRequest) (card.Form, error) {
	for _, tool := range g.Definitions() {
		for _, form := range tool.Forms {
			if form.Name == in.Form {
				return form.buildFor(c, tool, in)
			}
		}
	}
	return card.Form{}, Refuse(NotFound, "There is no form %.60q.", in.Form)
}

func (f Form) buildFor(c *Context, tool Definition, in FormRequest) (card.Form, error) {
	c.Note("form " + f.Name)
	if c.Caller.Role < tool.lowestRole() {
		return card.Form{}, needsRole(tool)
	}
	c.needsInService = tool.needsInService()
	built, err := f.Build(c, in)
	if err != nil {
		return card.Form{}, err
	}
	built.Tool = tool.Name
	in.fill(c, &built)
	return built, nil
}
