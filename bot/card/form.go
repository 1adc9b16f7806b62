package card

import (
	"maps"
	"slices"
	"strings"

	"prodsec/agent"
	"prodsec/rules"
)

// A Form gathers the arguments of one call.
type Form struct {
	Title, Submit string
	Intro         Text
	Fields        []Field
	// Call holds the arguments that are fixed already.
	Call agent.Request
}

// A Field is one input.
type Field struct {
	// Name is the argument that it fills. "answers.x" fills one answer, and "a|b"
	// fills two arguments from a value that is joined in the same way. Two fields
	// fill one argument if the second has "~" and anything after its name.
	Name     string
	Label    string
	Hint     string
	Kind     FieldKind
	Optional bool
	// Initial is a text, a date, an option's value or Slack ids joined by commas.
	Initial   string
	Options   []Option
	MaxLength int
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
type Option struct{ Label, Value string }

// unchanged is the value of the option that was chosen when the form opened. It
// is not sent, so a form left open cannot undo what someone else has changed since.
const unchanged = "unchanged"

// A Value is what was entered in one field: a text, or Slack's ids of people or files.
type Value struct {
	Text   string   `json:"text,omitempty"`
	People []string `json:"people,omitempty"`
	// Several says that the argument is a list of people, and not one.
	Several bool   `json:"several,omitempty"`
	File    string `json:"file,omitempty"`
}

// Fill adds a form's values, by field name, to its call. A file is returned apart.
func Fill(call agent.Request, values map[string]Value) (filled agent.Request, file string) {
	answers := rules.Answers{}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		v := values[name]
		name, _, _ = strings.Cut(name, "~")
		field, isAnswer := strings.CutPrefix(name, "answers.")
		switch {
		case v.File != "":
			call, file = call.With(name, v.File), v.File
		case len(v.People) > 0 && v.Several:
			call = call.With(name, v.People)
		case len(v.People) > 0:
			call = call.With(name, v.People[0])
		case v.Text == "" || v.Text == unchanged && isAnswer:
		case isAnswer:
			answers[field] = rules.Answer(v.Text)
		default:
			names := strings.Split(name, "|")
			for i, text := range strings.SplitN(v.Text, "|", len(names)) {
				call = call.With(names[i], text)
			}
		}
	}
	if len(answers) > 0 {
		call = call.With("answers", answers)
	}
	return call, file
}
