// Package route turns a question into tool calls, with no model and no I/O.
//
// It has two steps. Package question finds the values in the text. A classifier, which has learnt from the tools'
// examples, ranks the tools. The best tool that can use every value answers. If there is none, or if the classifier
// is unsure, the plan offers choices instead. So a filter, a negation or a version is never dropped in silence.
package route

import (
	"cmp"
	_ "embed"
	"slices"
	"sync"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/question"
)

// An intent is a label of the classifier: one kind of question for one tool, or one of the two below.
type intent struct {
	tools.Question
	label string
	tool  tools.Definition
}

// The labels that belong to no tool.
const (
	// remark is small talk, or anything else that no tool answers.
	remark = "remark"
	// followUp changes a value of the last question, as "and on Azure?" does.
	followUp = "follow_up"
)

// A model wrote the examples.
var (
	//go:embed examples/remark.txt
	remarkExamples string
	//go:embed examples/follow_up.txt
	followUpExamples string
)

// A Router routes questions to some tools. It is safe for concurrent use.
type Router struct {
	intents []intent
	// model is loaded for the first question.
	model func() *model
}

// New returns a router for the questions that these tools declare.
func New(all []tools.Definition) *Router {
	intents := []intent{
		{label: remark, Question: tools.Question{Examples: remarkExamples}},
		{label: followUp, Question: tools.Question{Examples: followUpExamples}},
	}
	for _, tool := range all {
		for _, q := range tool.Questions {
			intents = append(intents, intent{Question: q, label: tool.Name + " " + q.Topic, tool: tool})
		}
	}
	slices.SortFunc(intents, func(a, b intent) int { return cmp.Compare(a.label, b.label) })

	load := func() *model {
		var beside sync.WaitGroup
		beside.Go(question.LoadPhrases) // a command that asks one question waits for both
		defer beside.Wait()
		return loadModel(intents)
	}
	return &Router{intents: intents, model: sync.OnceValue(load)}
}

// Route plans the answer to a text. earlier are the turns of its conversation, oldest first.
func (r *Router) Route(text string, names question.Names, earlier []store.Turn) Plan {
	reader := question.NewReader(names, &r.model().Vocabulary)
	thread := r.threadOf(earlier)
	whole := r.plan(reader.Read(text), thread)
	if byParts, ok := r.planParts(reader, whole, thread); ok {
		return byParts.withNamedProducts()
	}
	return whole.withNamedProducts()
}

// plan routes one question. It also tries each ordinary word that may be a product's name.
func (r *Router) plan(q question.Question, t thread) Plan {
	p := r.planInThread(q, t)
	for _, name := range q.Maybe[:min(len(q.Maybe), maxAttempts)] {
		if !r.mayBeName(p, q, name) {
			continue
		}
		named := q.With(name)
		other := r.planInThread(named, t)
		if other.isSure() || !p.isSure() && other.attempts[0].isAboutOneThing() {
			p = other
			q = named
		}
	}
	return p
}

// mayBeName reports whether an ordinary word is out of place in a question's plan, or stands in a list of names.
func (r *Router) mayBeName(p Plan, q question.Question, name question.Value) bool {
	isInList := q.WordAt(name.From-1).Is(conjunctions) || q.WordAt(name.To).Is(conjunctions)
	if q.Has(question.Product) && !isInList {
		return false
	}
	if !name.Guessed && isInList {
		return true
	}
	if name.Guessed && !isInList && !isInPlaceOfNoun(q, name) {
		return false
	}
	if isOnlyState(q, name) || name.Guessed && q.Says("products") {
		return false
	}

	best := p.attempts[0]
	overlaps := func(v question.Value) bool { return v.From < name.To && name.From < v.To }
	isUnusual := !name.Guessed || !r.model().Vocabulary.IsGeneral(q.Words[name.From].Text)
	return isUnusual && !p.isSure() || slices.ContainsFunc(slices.Concat(best.strange, best.left), overlaps)
}

// isOnlyState reports whether a part of a name is read as a state. "Overdue" is never short for Overdue Notices.
func isOnlyState(q question.Question, name question.Value) bool {
	v, _ := q.ValueAt(name.From)
	return name.Guessed && v.Kind == question.State
}

// isInPlaceOfNoun tells "is pick ready?" from "what can we pick up?".
func isInPlaceOfNoun(q question.Question, name question.Value) bool {
	const beforeNouns = "the our for of on in with about is was has does did can will owns blocking review"
	word := q.Words[name.From]
	_, followsValue := q.ValueAt(name.From - 1)
	return name.From == 0 || word.AfterMark || word.Capital || word.Possessive || followsValue ||
		q.WordAt(name.From-1).Is(beforeNouns)
}

// isLike reports whether two intents answer much the same questions.
func (in intent) isLike(other intent) bool {
	return in.label == other.label || in.Group != "" && in.Group == other.Group
}

// withPurpose returns the first intent of the tool that has a purpose.
func (r *Router) withPurpose(purpose tools.Purpose) (intent, bool) {
	for _, in := range r.intents {
		if in.tool.Purpose == purpose && in.Topic == in.tool.Questions[0].Topic {
			return in, true
		}
	}
	return intent{}, false
}
