package agent

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"prodsec/agent/route"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

// This file holds the model's reads to the router's rule: every value of the question is used, or there is no answer.
// A fault is a sentence for the model, or "" if there is none.

// maxClauses is the most clauses that a question can have and still be answered in parts.
const maxClauses = 8

// arguments are those of one call, decoded.
type arguments map[string]any

func argumentsOf(r card.Request) arguments {
	var decoded arguments
	_ = json.Unmarshal(r.Arguments, &decoded) // it was encoded from a struct or a map
	return decoded
}

// product returns the product or the assessment that the arguments name, or "".
func (a arguments) product() string {
	for _, name := range []string{productID, assessmentID} {
		if ref, ok := a[name].(string); ok {
			return ref
		}
	}
	return ""
}

// inverts reports whether a list's "not" argument names this filter.
func (a arguments) inverts(filter string) bool {
	not, _ := a["not"].([]any)
	return slices.Contains(not, any(filter))
}

// uses reports whether the arguments have a value that the router could not place, with its negation.
func (a arguments) uses(v question.Value) bool {
	for name, value := range a {
		isNegative := a.inverts(name) || value == false || value == "NOT READY"
		isValue := v.Name != "" && sameWords(value, v.Name)
		if isValue && v.Negated == a.inverts(name) || v.Kind == question.Negation && isNegative {
			return true
		}
	}
	return false
}

// include reports whether the arguments have all that is expected. A search's words are the model's own to choose.
func (a arguments) include(expected arguments) bool {
	for name, want := range expected {
		got, isGiven := a[name]
		wantAnswers, isObject := want.(map[string]any)
		gotAnswers, _ := got.(map[string]any)
		switch {
		case !isGiven, a.inverts(name) != expected.inverts(name):
			return false
		case name == "not", name == "query":
		case isObject && !arguments(gotAnswers).include(withYesAndNo(wantAnswers)):
			return false
		case !isObject && !sameWords(yesOrNo(got), yesOrNo(want)):
			return false
		}
	}
	return true
}

func withYesAndNo(answers map[string]any) arguments {
	spelt := arguments{}
	for field, answer := range answers {
		spelt[field] = yesOrNo(answer)
	}
	return spelt
}

// yesOrNo gives the two spellings of an answer one form.
func yesOrNo(value any) any {
	switch value {
	case true:
		return "yes"
	case false:
		return "no"
	default:
		return value
	}
}

// beyond returns the arguments that are not expected.
func (a arguments) beyond(expected arguments) arguments {
	added := maps.Clone(a)
	maps.DeleteFunc(added, func(name string, _ any) bool { return name == "not" || expected[name] != nil })
	return added
}

// A fit is how one read answers a question, or a part of it.
type fit struct {
	used []question.Value
	// added are the arguments that the router does not find.
	added arguments
	// siblings are the calls that the question needs besides, as for each of "on AWS or Azure".
	siblings []card.Request
}

// fitOf finds the largest part of the question that a read answers. Alone, it must answer the whole.
func (l *loop) fitOf(r card.Request, isAlone bool) (f fit, fault string) {
	q := l.plan.Question
	all := clauses(q)
	f, fault = l.fitPart(r, q)
	if fault == "" || isAlone || len(all) > maxClauses {
		return f, fault
	}

	for n := len(all) - 1; n > 0; n-- {
		start, end := span{0, all[n].from}, span{all[len(all)-n].from, len(q.Words)}
		for _, part := range []span{start, end} {
			if f, partFault := l.fitPart(r, within(q, part)); partFault == "" {
				return f, ""
			}
		}
	}
	return fit{}, fault
}

// fitPart compares a read with the call that the router makes of q for the same tool.
func (l *loop) fitPart(r card.Request, q question.Question) (f fit, fault string) {
	given := argumentsOf(r)
	tool := l.spec(r.Tool)
	if tool.Server != "" {
		return fit{used: q.Values}, "" // nothing is known of its arguments
	}

	isOtherProduct := func(v question.Value) bool {
		return v.Kind == question.Product && !v.Negated && v.Name != given.product()
	}
	q = withoutValues(q, isOtherProduct)
	calls, left, isRouted := l.agent.router.Expected(route.Plan{Question: q}, r.Tool)
	if !isRouted {
		return fit{
			used: slices.DeleteFunc(slices.Clone(q.Values), func(v question.Value) bool { return !given.uses(v) }),
		}, ""
	}
	i := slices.IndexFunc(calls, func(call card.Request) bool { return given.include(argumentsOf(call)) })
	if i < 0 {
		return fit{}, fmt.Sprintf("for this question, %s needs the arguments %s", r.Tool, calls[0].Arguments)
	}

	f.added = given.beyond(argumentsOf(calls[i]))
	if fault := l.checkConditions(tool, q, given, f.added, left); fault != "" {
		return fit{}, fault
	}
	f.siblings = slices.Delete(calls, i, i+1)
	for _, v := range q.Values {
		isLeft := slices.ContainsFunc(left, isSameValue(v)) && !given.uses(v)
		isForList := groupOf(tool) == tools.AboutProduct && asksForList(l.plan.Question, v)
		if !isLeft && !isForList {
			f.used = append(f.used, v)
		}
	}
	return f, ""
}

// checkConditions sees that a list applies every condition of q. A word that the list's examples lack may be one,
// so the model must then add a filter.
func (l *loop) checkConditions(
	tool tools.Definition,
	q question.Question,
	given, added arguments,
	left []question.Value,
) (fault string) {
	if !filters(tool) {
		return ""
	}
	if unused := slices.DeleteFunc(slices.Clone(left), given.uses); len(unused) > 0 {
		return "it leaves out " + inWords(unused)
	}

	isUsual := func(w question.Word) bool { return l.agent.router.IsUsual(tool.Name, w.Text) }
	unusual := slices.DeleteFunc(looseWords(q), isUsual)
	if len(unusual) > 0 && len(added) == 0 {
		return "it has no filter for “" + unusual[0].Text + "”"
	}
	return ""
}

// asksForList reports whether a value is in a clause about many things. A product's card does not answer that.
func asksForList(q question.Question, v question.Value) bool {
	return slices.ContainsFunc(clauses(q), func(s span) bool {
		return s.has(v) && v.Kind != question.Product && within(q, s).Says("products, ones, controls, others")
	})
}

// checkReads judges a set of reads. fault is set if one of them breaks the rule. Otherwise lacking says what the
// question still needs, or is "" if they are the whole answer.
func (l *loop) checkReads(reads []card.Request) (fault, lacking string) {
	unused := slices.Clone(l.plan.Question.Values)
	for _, r := range reads {
		f, fault := l.fitOf(r, !slices.ContainsFunc(reads, l.answersOtherPart(r)))
		if fault != "" {
			return fault, ""
		}
		for _, v := range f.used {
			unused = slices.DeleteFunc(unused, isSameValue(v))
		}
		for _, sibling := range f.siblings {
			isMade := func(r card.Request) bool { return argumentsOf(r).include(argumentsOf(sibling)) }
			if !slices.ContainsFunc(reads, isMade) {
				lacking = sibling.Tool + " with " + string(sibling.Arguments)
			}
		}
	}
	if len(unused) > 0 {
		lacking = "a call that uses " + inWords(unused)
	}
	return "", lacking
}

// answersOtherPart returns a test of whether another read can answer a part of the question that r leaves out.
// Two lists of one kind cannot share out its conditions, since neither would then apply them all.
func (l *loop) answersOtherPart(r card.Request) func(card.Request) bool {
	return func(other card.Request) bool {
		if other.Equal(r) {
			return false
		}
		return !filters(l.spec(r.Tool)) || groupOf(l.spec(other.Tool)) != groupOf(l.spec(r.Tool))
	}
}

// withoutValues removes some values from a question, and their words.
func withoutValues(q question.Question, drop func(question.Value) bool) question.Question {
	q.Words = slices.Clone(q.Words)
	for i := range q.Words {
		if v, ok := q.ValueAt(i); ok && drop(v) {
			q.Words[i] = question.Word{Text: "the"}
		}
	}
	q.Values = slices.DeleteFunc(slices.Clone(q.Values), drop)
	return q
}

func isSameValue(v question.Value) func(question.Value) bool {
	return func(other question.Value) bool { return other.Kind == v.Kind && other.From == v.From }
}

func inWords(values []question.Value) string {
	return "“" + strings.Join(tools.Convert(values, question.Value.InWords), "”, “") + "”"
}
