package card

import (
	"maps"
	"slices"
	"strings"

	"prodsec/rules"
)

// A Form asks a person for the arguments of one call.
type Form struct {
	Title  string  `json:"title"`
	Submit string  `json:"submit"`
	Intro  Text    `json:"intro,omitempty"`
	Fields []Field `json:"fields"`
	// Tool is set by the gate, to the tool that declares the form.
	Tool string `json:"tool"`
	// Arguments are those that the person is not asked for.
	Arguments Args `json:"arguments,omitempty"`
	// OnlyConfirm marks a form that needs no field: its intro says what submitting it will do.
	OnlyConfirm bool `json:"only_confirm,omitempty"`
}

// Request returns the form's call, before any field is filled in.
func (f Form) Request() Request {
	arguments := Args{}
	maps.Copy(arguments, f.Arguments)
	return NewRequest(f.Tool, arguments)
}

// Empty reports whether the form cannot be filled in: it has no field, or has a choice with no option.
func (f Form) Empty() bool {
	lacksOptions := func(field Field) bool { return field.Kind == ChoiceField && len(field.Options) == 0 }
	lacksFields := len(f.Fields) == 0 && !f.OnlyConfirm
	return lacksFields || slices.ContainsFunc(f.Fields, lacksOptions)
}

// A Field is one input of a form. Whatever its kind, it gives its argument a string, or a list of them for people.
type Field struct {
	// Name is the argument that the field fills. There are three special forms:
	//   - "answers.x" fills the answer to question x.
	//   - "a|b" fills two arguments, from an option whose value is joined in the same way.
	//   - "a~anything" is a second field for the argument a.
	Name     string    `json:"name"`
	Label    string    `json:"label"`
	Hint     string    `json:"hint,omitempty"`
	Kind     FieldKind `json:"kind"`
	Optional bool      `json:"optional,omitempty"`
	// Initial is a text, a date, an option's value, or Slack ids joined by commas.
	Initial   string   `json:"initial,omitempty"`
	Options   []Option `json:"options,omitempty"`
	MaxLength int      `json:"max_length,omitempty"`
}

// FieldKind says what a field takes.
type FieldKind int

// The kinds of field.
const (
	LineField FieldKind = iota
	TextField
	ChoiceField
	DateField
	PersonField
	PeopleField
	ChannelField
	FileField
)

// An Option is one choice of a field.
type Option struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

// Unchanged is the value of the answer that was chosen when the form opened.
// It is not sent, so a form that was left open cannot undo what someone else has changed since.
const Unchanged = "unchanged"

// Unknown is the value of the answer "Don't know".
const Unknown = "unknown"

// A Value is what was entered in one field: a text, or Slack's ids of people or of a file.
type Value struct {
	Text   string   `json:"text,omitempty"`
	People []string `json:"people,omitempty"`
	// Several is set when the argument is a list of people, and not one person.
	Several bool   `json:"several,omitempty"`
	File    string `json:"file,omitempty"`
}

// Fill adds a form's values, by field name, to a request. It also returns the id of the form's file, if there is one.
func Fill(request Request, values map[string]Value) (filled Request, file string) {
	answers := rules.Answers{}
	for _, field := range slices.Sorted(maps.Keys(values)) {
		value := values[field]
		name, _, _ := strings.Cut(field, "~")
		question, isAnswer := strings.CutPrefix(name, "answers.")
		switch {
		case value.File != "":
			file = value.File
			request = request.With(name, file)
		case len(value.People) > 0 && value.Several:
			request = request.With(name, value.People)
		case len(value.People) > 0:
			request = request.With(name, value.People[0])
		case value.Text == "", isAnswer && value.Text == Unchanged:
			// There is nothing to send.
		case isAnswer:
			answers[question] = rules.Answer(value.Text)
		default:
			names := strings.Split(name, "|")
			for i, text := range strings.SplitN(value.Text, "|", len(names)) {
				request = request.With(names[i], text)
			}
		}
	}
	if len(answers) > 0 {
		request = request.With("answers", answers)
	}
	return request, file
}
