package card

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"prodsec/rules"
)

// Given holds the values that a form starts with, under the names that fields use, such as "answers.has_ai_ml".
// A list has one item to a line.
type Given map[string]string

// Given returns the request's arguments as values for a form. It leaves out the empty ones.
func (r Request) Given() Given {
	var arguments map[string]json.RawMessage
	if err := json.Unmarshal(r.Arguments, &arguments); err != nil {
		return Given{}
	}

	given := Given{}
	for name, value := range arguments {
		var answers rules.Answers
		if name != "answers" || json.Unmarshal(value, &answers) != nil {
			given[name] = argumentText(value)
		}
		for question, answer := range answers {
			if answer == "" {
				answer = Unknown
			}
			given["answers."+question] = string(answer)
		}
	}
	maps.DeleteFunc(given, func(_, text string) bool { return text == "" })
	return given
}

func argumentText(value json.RawMessage) string {
	var text string
	if json.Unmarshal(value, &text) == nil {
		return strings.TrimSpace(text)
	}
	var items []string
	if json.Unmarshal(value, &items) == nil {
		return strings.Join(items, "\n")
	}
	return string(value)
}

// Take removes a value and returns it. A form calls it for an argument that it names in its intro and has no field for.
func (g Given) Take(name string) string {
	value := g[name]
	delete(g, name)
	return value
}

// Prefill makes each given value the initial value of its field. If no field can show a value, the intro says so.
func (f *Form) Prefill(given Given) {
	left := maps.Clone(given)
	f.Fields = slices.Clone(f.Fields)
	for i := range f.Fields {
		f.Fields[i].prefill(left)
	}

	const maxShown = 200
	for _, name := range slices.Sorted(maps.Keys(left)) {
		value := Clip(strings.ReplaceAll(left[name], "\n", ", "), maxShown)
		label := Words(strings.TrimPrefix(name, "answers."))
		f.Warn("Not filled in: ", label+" “"+value+"”. This form cannot take that as it was given.")
	}
}

// Warn adds a line to the intro.
func (f *Form) Warn(heading, text string) {
	if len(f.Intro) > 0 {
		heading = "\n" + heading
	}
	f.Intro = append(slices.Clone(f.Intro), Strong(heading), Plain(text))
}

// prefill takes the field's values out of given, if the field can show them.
func (field *Field) prefill(given Given) {
	name, _, _ := strings.Cut(field.Name, "~")
	names := strings.Split(name, "|")
	values := make([]string, len(names))
	for i, name := range names {
		values[i] = given[name]
	}
	if strings.Join(values, "") == "" {
		return
	}

	initial := field.initialFor(values)
	if initial == "" && field.Initial == Unchanged {
		return
	}
	field.Initial = initial // a default must not stand in for a value that does not fit
	if initial == "" {
		return
	}
	for _, name := range names {
		delete(given, name)
	}
}

var slackChannelID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[CG][A-Z0-9]{2,30}$`) })

// initialFor returns the [Field.Initial] that shows the values, or "" if there is none. Only a choice has several.
func (field *Field) initialFor(values []string) string {
	value := values[0]
	fits := false
	switch field.Kind {
	case ChoiceField:
		return onlyOption(field.Options, values)
	case PeopleField:
		return slackIDs(strings.Split(value, "\n"))
	case PersonField:
		return slackIDs(values)
	case DateField:
		_, err := time.Parse(time.DateOnly, value)
		fits = err == nil
	case ChannelField:
		fits = slackChannelID().MatchString(value)
	case LineField:
		fits = field.hasRoomFor(value) && !strings.Contains(value, "\n")
	case TextField:
		fits = field.hasRoomFor(value)
	}
	if !fits {
		return ""
	}
	return value
}

func (field *Field) hasRoomFor(text string) bool {
	return field.MaxLength == 0 || utf8.RuneCountInString(text) <= field.MaxLength
}

// onlyOption returns the value of the one option that fits, or "". An empty part of values fits any option.
func onlyOption(options []Option, values []string) string {
	var fitting []string
	for _, option := range options {
		if option.fits(values) {
			fitting = append(fitting, option.Value)
		}
	}
	if len(fitting) != 1 {
		return ""
	}
	return fitting[0]
}

func (o Option) fits(values []string) bool {
	if len(values) == 1 && sameWords(o.Label, values[0]) {
		return true
	}
	parts := strings.SplitN(o.Value, "|", len(values))
	return slices.EqualFunc(parts, values, func(part, value string) bool {
		return value == "" || sameWords(part, value)
	})
}

func sameWords(a, b string) bool { return rules.Fold(Words(a)) == rules.Fold(Words(b)) }

// slackIDs returns "" unless all of the people have a Slack id, because a part of a list would be a different list.
func slackIDs(people []string) string {
	var ids []string
	for _, text := range people {
		person, err := rules.ParsePerson(text)
		if err != nil || person.SlackID == "" {
			return ""
		}
		ids = append(ids, person.SlackID)
	}
	return strings.Join(ids, ",")
}
