package agent

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"prodsec/rules/spell"
	"prodsec/tools"
	"prodsec/tools/documents"
)

// A draft is a call that the model has asked for. Small models fill in every argument of a write,
// so that "bump it to 4.3" would also replace a product's owners with someone made up.
type draft struct {
	// lean is whole without its padding: the optional arguments that the person neither gave nor named.
	whole, lean Request
	padding     []string
	// bare means that lean says only what it is about.
	bare bool
}

// newDraft finds padding only in a change that the planner saw being asked for, and so is in English.
// A document's new text is the model's to write, and an attached tool's arguments are its own affair.
func (c *conversation) newDraft(name string, tool entry, arguments map[string]any) draft {
	d := draft{whole: NewRequest(name, arguments)}
	if c.plan.intent != writing || !tool.Writes() || tool.Server != "" || name == documents.Edit {
		d.lean = d.whole
		return d
	}
	said, schema, lean := c.said(), tool.full.Function.Parameters, maps.Clone(arguments)
	if arguments["product_id"] != nil { // or what the person calls the product would become its name
		for _, s := range c.plan.subjects {
			said.spent = append(said.spent, strings.Fields(s.typed)...)
		}
	}
	for argument, property := range schema.Properties.All() {
		value, given := arguments[argument]
		if !given || slices.Contains(schema.Required, argument) || len(property.Enum) > 0 || strings.HasSuffix(argument, "_id") {
			continue
		}
		padded := !said.founds(argument, value)
		if answers, ok := value.(map[string]any); ok {
			kept := maps.Clone(answers)
			maps.DeleteFunc(kept, func(field string, _ any) bool { return !said.names(field) })
			if padded = len(kept) == 0; !padded {
				if lean[argument] = kept; len(kept) < len(answers) {
					d.padding = append(d.padding, "other "+argument)
				}
			}
		}
		if padded {
			delete(lean, argument)
			d.padding = append(d.padding, strings.ReplaceAll(argument, "_", " "))
		}
	}
	d.lean, d.bare = NewRequest(name, lean), len(lean) <= 1
	return d
}

// send makes the lean call. If that says too little, what looked like padding was the point, in other words.
func (c *conversation) send(ctx context.Context, d draft) Call {
	call := c.agent.Call(ctx, d.lean)
	if r := call.Refusal; r != nil && r.Code == tools.NotFound {
		if choice, ok := c.meant(r.Choices); ok {
			d.whole = d.whole.With(r.Field, choice)
			call = c.agent.Call(ctx, d.lean.With(r.Field, choice))
		}
	}
	switch r := call.Refusal; {
	case len(d.padding) == 0:
	case r == nil:
		c.note("I left out what the model added and you did not give: " + strings.Join(d.padding, ", ") + ".")
	case r.Code == tools.Invalid, r.Code == tools.Conflict && d.bare:
		if whole := c.agent.Call(ctx, d.whole); whole.Proposal != nil {
			return whole
		}
	}
	return call
}

// An utterance is what has been asked in a conversation, in lower case.
type utterance struct {
	text  string
	words wordSet
	// spent are the words that only say what it is about.
	spent []string
}

func (t *turn) said() utterance {
	text := t.Text
	for _, e := range t.earlier {
		text += "\n" + e.Question
	}
	return utterance{text: strings.ToLower(text), words: stems(strings.Join(spell.Words(text), " "))}
}

var (
	isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d`)
	someDay = regexp.MustCompile(`\d[-/.]\d+[-/.]\d|\d/\d|\b(?:\d+(?:st|nd|rd|th)|20\d\d|q[1-4]|by|due|deadline|until|till?|through|thru|tomorrow|\w*days?|\w*(?:week|month|quarter|year)s?|` +
		`jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b`)
)

// names reports whether a word of an argument's name was said.
func (u utterance) names(argument string) bool {
	return slices.ContainsFunc(strings.Split(argument, "_"), func(word string) bool { return u.words[stem(word)] && !filler[stem(word)] })
}

// founds reports whether the argument was named, or some word of its value said. Any talk of time founds a date.
func (u utterance) founds(argument string, value any) bool {
	text := strings.ToLower(fmt.Sprint(value))
	return u.names(argument) || isoDate.MatchString(text) && someDay.MatchString(u.text) ||
		slices.ContainsFunc(strings.Fields(text), func(word string) bool {
			word = strings.Trim(word, `[]().,;:!?"'#/`)
			return word != "" && !filler[stem(word)] && !slices.Contains(u.spent, word) && strings.Contains(u.text, word)
		})
}
