package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"prodsec/rules/spell"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A draft is a call that the model has asked for. Small models fill in every argument of a write,
// so that "bump it to 4.3" would also replace a product's owners with someone made up.
type draft struct {
	// unsaid names the optional arguments whose values are not in the question.
	unsaid []string
	// lean is whole without them, if it then still accounts for every word. Otherwise
	// they may be what the other words meant, and the two are the same.
	whole, lean card.Request
}

// newDraft looks only at a change that the planner saw being asked for, and so is in English.
// A document's new text is the model's to write, and an attached tool's arguments are its own affair.
func (c *conversation) newDraft(name string, tool entry, arguments map[string]any) draft {
	whole := card.NewRequest(name, arguments)
	d := draft{whole: whole, lean: whole}
	if c.plan.intent != writing || !tool.Writes() || tool.Server != "" || name == "edit_document" {
		return d
	}
	var said map[string]any
	said, d.unsaid = c.sift(tool, arguments)
	complete := len(said) > 1 || len(tool.full.Function.Parameters.Required) > 0
	if lean := card.NewRequest(name, said); complete && accountsFor(lean, tool, c.sentence.tokens) {
		d.lean = lean
	}
	return d
}

// sift parts the arguments that the question gives from the optional ones that it does not.
func (c *conversation) sift(tool entry, arguments map[string]any) (said map[string]any, unsaid []string) {
	schema, words := tool.full.Function.Parameters, stemsOf(c.Text)
	said = maps.Clone(arguments)
	for name, property := range schema.Properties.All() {
		value, filled := arguments[name]
		if !filled || slices.Contains(schema.Required, name) || len(property.Enum) > 0 || strings.HasSuffix(name, "_id") {
			continue
		}
		if answers, ok := value.(map[string]any); ok {
			named := maps.Clone(answers)
			maps.DeleteFunc(named, func(question string, _ any) bool { return !words.hasSome(strings.TrimPrefix(question, "has_")) })
			if len(named) < len(answers) {
				unsaid = append(unsaid, name)
			}
			if said[name] = named; len(named) == 0 {
				delete(said, name)
			}
			continue
		}
		// What a product is called in passing is not its new name, type or channel.
		inPassing := arguments["product_id"] != nil && (name == "name" || c.isSubject(value))
		if renames := name == "name" && words.hasSome("name rename"); inPassing && !renames || !quotesValue(c.Text, value) {
			delete(said, name)
			unsaid = append(unsaid, name)
		}
	}
	return said, unsaid
}

func (c *conversation) isSubject(value any) bool {
	return slices.ContainsFunc(c.plan.subjects, func(s subject) bool { return quotesValue(s.typed, value) })
}

// quotesValue reports whether text has the words of a value, or of each in a list, in their order.
func quotesValue(text string, value any) bool {
	if list, ok := value.([]any); ok {
		return len(list) > 0 && !slices.ContainsFunc(list, func(item any) bool { return !quotesValue(text, item) })
	}
	spaced := func(text string) string { return " " + strings.Join(spell.Words(text), " ") + " " }
	return strings.Contains(spaced(text), spaced(fmt.Sprint(value)))
}

// accountsFor reports whether an order has no word but its verb, one product, other names, and those of the request.
func accountsFor(r card.Request, tool entry, order []token) bool {
	own := stemsOf(r.Tool + " " + string(r.Arguments))
	product := slices.IndexFunc(order, func(tok token) bool { return tok.subject != nil })
	var rest []token
	for i, tok := range order {
		isName := i == product || tok.subject == nil && tok.stem[0] == '{'
		if !isName && !own.hasAll(tok.word) && !courtesy[tok.stem] && !joining[tok.stem] {
			rest = append(rest, tok)
		}
	}
	return len(rest) == 0 || len(rest) == 1 && slices.ContainsFunc(tool.cues, func(c cue) bool { return c.weight >= sure && c.stems[0] == rest[0].stem })
}

// send makes the lean call or, if the tool cannot do with so little, the whole one. It tells the asker what became of the unsaid arguments.
func (c *conversation) send(ctx context.Context, d draft) tools.Call {
	call := c.callMeaning(ctx, d.lean)
	trimmed := !d.lean.Equal(d.whole)
	if r := call.Refusal; trimmed && r != nil && r.Code == tools.Invalid {
		call, trimmed = c.callMeaning(ctx, d.whole), false
	}
	switch unsaid := strings.Join(d.unsaid, ", "); {
	case call.Proposal == nil || unsaid == "":
	case trimmed:
		c.note("I left out what the model added of its own: " + unsaid + ".")
	default:
		c.note("Check what the model filled in: " + unsaid + ".")
	}
	return call
}
