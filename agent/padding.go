package agent

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"prodsec/tools"
	"prodsec/tools/documents"
)

// A draft is a call that the model has asked for. Small models fill in every argument of a write,
// so that "bump it to 4.3" would also replace a product's owners with someone made up.
type draft struct {
	// unsaid names the optional arguments whose values are not in the question.
	unsaid []string
	// lean is whole without them, if it then still accounts for every word. Otherwise
	// they may be what the other words meant, and the two are the same.
	whole, lean Request
}

// newDraft looks only at a change that the planner saw being asked for, and so is in English.
// A document's new text is the model's to write, and an attached tool's arguments are its own affair.
func (c *conversation) newDraft(name string, tool entry, arguments map[string]any) draft {
	whole := NewRequest(name, arguments)
	d := draft{whole: whole, lean: whole}
	if c.plan.intent != writing || !tool.Writes() || tool.Server != "" || name == documents.Edit {
		return d
	}
	var said map[string]any
	said, d.unsaid = sift(tool, arguments, stemsOf(c.Text))
	complete := len(said) > 1 || len(tool.full.Function.Parameters.Required) > 0
	if lean := NewRequest(name, said); complete && accountsFor(lean, tool, c.sentence.tokens) {
		d.lean = lean
	}
	return d
}

// sift parts the arguments that a question's words give from the optional ones that they do not.
func sift(tool entry, arguments map[string]any, words wordSet) (said map[string]any, unsaid []string) {
	schema := tool.full.Function.Parameters
	said = maps.Clone(arguments)
	for name, property := range schema.Properties.All() {
		value, filled := arguments[name]
		if !filled || slices.Contains(schema.Required, name) || len(property.Enum) > 0 || strings.HasSuffix(name, "_id") {
			continue
		}
		answers, isMap := value.(map[string]any)
		// What a product is called in passing is not its new name.
		inPassing := name == "name" && arguments["product_id"] != nil && !words[stem("name")] && !words[stem("rename")]
		switch {
		case isMap:
			named := maps.Clone(answers)
			maps.DeleteFunc(named, func(question string, _ any) bool { return !words.hasSome(strings.TrimPrefix(question, "has_")) })
			if len(named) < len(answers) {
				unsaid = append(unsaid, name)
			}
			if said[name] = named; len(named) == 0 {
				delete(said, name)
			}
		case inPassing || !words.hasAll(fmt.Sprint(value)):
			delete(said, name)
			unsaid = append(unsaid, name)
		}
	}
	return said, unsaid
}

// accountsFor reports whether an order has no word but its verb, names, and those of the request.
func accountsFor(r Request, tool entry, order []token) bool {
	own := stemsOf(r.Tool + " " + string(r.Arguments))
	rest := slices.DeleteFunc(slices.Clone(order), func(tok token) bool {
		return own[tok.stem] || courtesy[tok.stem] || joining[tok.stem] || tok.stem[0] == '{'
	})
	return len(rest) == 0 || len(rest) == 1 && slices.ContainsFunc(tool.cues, func(c cue) bool { return c.weight >= sure && c.stems[0] == rest[0].stem })
}

// send makes the lean call or, if the tool cannot do with so little, the whole one. It tells the asker what became of the unsaid arguments.
func (c *conversation) send(ctx context.Context, d draft) Call {
	call := c.callMeaning(ctx, d.lean)
	trimmed := !d.lean.equals(d.whole)
	if r := call.Refusal; trimmed && r != nil && r.Code == tools.Invalid {
		call, trimmed = c.callMeaning(ctx, d.whole), false
	}
	switch unsaid := strings.Join(d.unsaid, ", "); {
	case call.Proposal == nil || unsaid == "":
	case trimmed:
		c.note("I left out what the model added of its own: " + unsaid + ".")
	default:
		c.note("Check what the model filled in, since it is not in your words: " + unsaid + ".")
	}
	return call
}
