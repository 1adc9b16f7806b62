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

// A draft is a call that the model has asked for, with and without the arguments that the person did not give.
//
// Small models fill in every argument of a write. Without this step, "bump it to 4.3" would also replace the
// product's owners with someone made up.
type draft struct {
	// added names the optional arguments whose values are not in the question.
	added []string
	// full is the call as the model wrote it.
	full card.Request
	// trimmed is full without the added arguments, if it then still explains every word of the question.
	// Otherwise the added arguments may be what the other words meant, and trimmed equals full.
	trimmed card.Request
}

// newDraft trims a call only if the planner saw a change being asked for, which means that the question is in English.
// It never trims a document's new text, which the model has to write, or the arguments of an attached tool.
func (l *loop) newDraft(name string, tool entry, arguments map[string]any) draft {
	full := card.NewRequest(name, arguments)
	d := draft{full: full, trimmed: full}

	isOwnWrite := tool.Writes() && tool.Server == ""
	if l.plan.intent != writing || !isOwnWrite || tool.Cues.Purpose == tools.EditsDocument {
		return d
	}

	given, added := l.splitArguments(tool, arguments)
	d.added = added
	trimmed := card.NewRequest(name, given)
	isComplete := len(given) > 1 || len(tool.full.Function.Parameters.Required) > 0
	if isComplete && explainsOrder(trimmed, tool, l.sentence.tokens) {
		d.trimmed = trimmed
	}
	return d
}

// splitArguments returns the arguments that the question gives, and names the optional ones that the model added.
func (l *loop) splitArguments(tool entry, arguments map[string]any) (given map[string]any, added []string) {
	schema := tool.full.Function.Parameters
	words := stemsOf(l.Text)
	given = maps.Clone(arguments)
	for name, property := range schema.Properties.All() {
		value, filled := arguments[name]
		isAlwaysKept := slices.Contains(schema.Required, name) || len(property.Enum) > 0 ||
			strings.HasSuffix(name, "_id")
		if !filled || isAlwaysKept {
			continue
		}

		if answers, ok := value.(map[string]any); ok {
			named := namedAnswers(answers, words)
			if len(named) < len(answers) {
				added = append(added, name)
			}
			given[name] = named
			if len(named) == 0 {
				delete(given, name)
			}
			continue
		}

		// The words that say which product is meant are not its new name, type or channel.
		onlyNamesProduct := arguments[productID] != nil && (name == "name" || l.isSubject(value))
		isRename := name == "name" && words.hasSome("name rename")
		if onlyNamesProduct && !isRename || !quotesValue(l.Text, value) {
			delete(given, name)
			added = append(added, name)
		}
	}
	return given, added
}

// namedAnswers returns the answers whose field, such as has_mobile_app, has one of the words.
func namedAnswers(answers map[string]any, words wordSet) map[string]any {
	named := map[string]any{}
	for field, answer := range answers {
		if words.hasSome(strings.TrimPrefix(field, "has_")) {
			named[field] = answer
		}
	}
	return named
}

// isSubject reports whether a value is part of what the question calls a product.
func (l *loop) isSubject(value any) bool {
	return slices.ContainsFunc(l.plan.subjects, func(s subject) bool { return quotesValue(s.typed, value) })
}

// quotesValue reports whether text has the words of a value, in their order. For a list, it must have every item.
func quotesValue(text string, value any) bool {
	list, isList := value.([]any)
	if !isList {
		return strings.Contains(spacedWords(text), spacedWords(fmt.Sprint(value)))
	}
	for _, item := range list {
		if !quotesValue(text, item) {
			return false
		}
	}
	return len(list) > 0
}

// spacedWords puts one space around each word, so that a search finds only whole words.
func spacedWords(text string) string { return " " + strings.Join(spell.Words(text), " ") + " " }

// explainsOrder reports whether a request explains every word of an order such as "bump the gateway to 2.1".
// Besides the request's own words, the order may have the tool's verb, one product, other names and polite words.
func explainsOrder(r card.Request, tool entry, order []token) bool {
	own := stemsOf(r.Tool + " " + string(r.Arguments))
	product := slices.IndexFunc(order, func(tok token) bool { return tok.subject != nil })

	var rest []token
	for i, tok := range order {
		isName := i == product || tok.subject == nil && tok.isName()
		if !isName && !own.hasAll(tok.word) && !courtesy[tok.stem] && !joining[tok.stem] {
			rest = append(rest, tok)
		}
	}
	if len(rest) != 1 {
		return len(rest) == 0
	}
	return slices.ContainsFunc(tool.cues, func(c cue) bool { return c.weight >= sure && c.stems[0] == rest[0].stem })
}

// sendDraft makes the trimmed call, or the full one if the tool needs more arguments.
// The note tells the asker what became of the added arguments.
func (l *loop) sendDraft(ctx context.Context, d draft) tools.Call {
	call := l.callResolvingName(ctx, d.trimmed)
	wasTrimmed := !d.trimmed.Equal(d.full)
	if wasTrimmed && refused(call) && call.Refusal.Code == tools.Invalid {
		call = l.callResolvingName(ctx, d.full)
		wasTrimmed = false
	}
	if call.Proposal == nil || len(d.added) == 0 {
		return call
	}

	added := strings.Join(d.added, ", ")
	if wasTrimmed {
		l.note("I left out what the model added of its own: " + added + ".")
	} else {
		l.note("Check what the model filled in: " + added + ".")
	}
	return call
}
