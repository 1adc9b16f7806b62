package agent

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"prodsec/agent/route"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

// A draft is a write that the model has asked for, with and without the arguments that the person did not give.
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

// forbidsChange reports whether the question forbids something and asks for no change, as "don't cancel it" does.
// If the router has found a request, it is forbidden only if each clause is a prohibition.
func (t *turn) forbidsChange() bool {
	q := t.plan.Question
	forbids := func(s span) bool {
		clause := within(q, s)
		return clause.Says("do not, never, no need") && !clause.Says("i do not, we do not")
	}
	if t.plan.Outcome != route.Change {
		return slices.ContainsFunc(clauses(q), forbids)
	}
	allows := func(s span) bool { return !forbids(s) }
	return !q.Says("but, instead") && !slices.ContainsFunc(clauses(q), allows)
}

// expectedWrite returns the arguments that the router has found for a write, if that is the change asked for.
func (l *loop) expectedWrite(tool string) []arguments {
	if !slices.Contains(l.changeTool(), tool) {
		return nil
	}
	calls, _, _ := l.agent.router.Expected(l.plan, tool)
	return tools.Convert(calls, argumentsOf)
}

// checkWrite sees that a write leaves out nothing that the question gives. The router only guesses which value is for
// which argument, so the model may place it elsewhere, or take other words of the question.
func (l *loop) checkWrite(tool string, given arguments) (fault string) {
	for _, expected := range l.expectedWrite(tool) {
		if expected.product() != "" && given.product() == "" {
			return "it leaves out the product " + expected.product()
		}
		if expected.product() != given.product() {
			continue
		}
		for _, name := range slices.Sorted(maps.Keys(expected)) {
			want, got := expected[name], given[name]
			isUsed := given.include(arguments{name: want}) || quotes(fmt.Sprint(given), want)
			if !isUsed && (got == nil || !quotes(l.Text, got)) {
				return fmt.Sprintf("the question gives the %s %v", name, want)
			}
		}
	}
	return ""
}

// newDraft never trims a document's new text, which the model has to write, or the arguments of an attached tool.
func (l *loop) newDraft(tool entry, all arguments) draft {
	full := card.NewRequest(tool.Name, all)
	d := draft{full: full, trimmed: full}
	if !tool.Writes() || tool.Server != "" || tool.Purpose == tools.EditsDocument {
		return d
	}

	given, added := l.splitArguments(tool, all)
	d.added = added
	trimmed := card.NewRequest(tool.Name, given)
	isComplete := len(given) > 1 || len(tool.full.Function.Parameters.Required) > 0
	if isComplete && explainsOrder(trimmed, l.plan.Question) {
		d.trimmed = trimmed
	}
	return d
}

// splitArguments returns the arguments that the question gives, and names the optional ones that the model added.
func (l *loop) splitArguments(tool entry, all arguments) (given arguments, added []string) {
	schema := tool.full.Function.Parameters
	given = maps.Clone(all)
	for name, property := range schema.Properties.All() {
		value, filled := all[name]
		isAlwaysKept := slices.Contains(schema.Required, name) || len(property.Enum) > 0 ||
			strings.HasSuffix(name, "_id")
		if !filled || isAlwaysKept {
			continue
		}

		if answers, ok := value.(map[string]any); ok {
			kept := l.namedAnswers(answers)
			if len(kept) < len(answers) {
				added = append(added, name)
			}
			given[name] = kept
			if len(kept) == 0 {
				delete(given, name)
			}
			continue
		}

		// The words that say which product is meant are not its new name, type or channel.
		onlyNamesProduct := all[productID] != nil && (name == "name" || l.namesProduct(value))
		isRename := name == "name" && l.plan.Question.Says("name, rename")
		isFound := slices.ContainsFunc(l.expectedWrite(tool.Name), func(expected arguments) bool {
			return sameWords(expected[name], value)
		})
		if onlyNamesProduct && !isRename || !isFound && !quotes(l.Text, value) {
			delete(given, name)
			added = append(added, name)
		}
	}
	return given, added
}

// namedAnswers returns the answers that the question speaks of.
func (l *loop) namedAnswers(answers map[string]any) map[string]any {
	kept := maps.Clone(answers)
	maps.DeleteFunc(kept, func(field string, _ any) bool {
		isField := func(v question.Value) bool { return v.Name == field }
		return !slices.ContainsFunc(l.plan.Question.All(question.Answer), isField)
	})
	return kept
}

// namesProduct reports whether a value is part of what the question calls a product.
func (l *loop) namesProduct(value any) bool {
	isIt := func(v question.Value) bool { return quotes(v.Typed, value) }
	return slices.ContainsFunc(l.plan.Question.All(question.Product), isIt)
}

// explainsOrder reports whether a request explains all of an order such as "bump the gateway to 2.1", but for its verb.
func explainsOrder(r card.Request, order question.Question) bool {
	own := stemsOf(r.Tool, string(r.Arguments), "new fresh")
	isExplained := func(word question.Word) bool { return own.has(word.Text) }
	rest := slices.DeleteFunc(looseWords(order), isExplained)
	if len(rest) > 1 || len(rest) == 1 && rest[0] != looseWords(order)[0] {
		return false
	}

	isUnplaced := func(v question.Value) bool {
		return !quotes(string(r.Arguments), cmp.Or(v.Name, v.Last, v.Typed))
	}
	details := slices.Concat(order.All(question.Date), order.All(question.Version), order.All(question.Number))
	return !slices.ContainsFunc(details, isUnplaced)
}

// sendDraft makes the trimmed call, or the full one if the tool needs more arguments.
// The note tells the asker what became of the added arguments.
func (l *loop) sendDraft(ctx context.Context, d draft) tools.Call {
	call := l.agent.CallOverMCP(ctx, d.trimmed)
	wasTrimmed := !d.trimmed.Equal(d.full)
	if wasTrimmed && refused(call) && call.Refusal.Code == tools.Invalid {
		call = l.agent.CallOverMCP(ctx, d.full)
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
