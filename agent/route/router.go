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
	return &Router{intents: intents, model: sync.OnceValue(func() *model { return loadModel(intents) })}
}

// Route plans the answer to a text. earlier are the turns of its conversation, oldest first.
func (r *Router) Route(text string, names question.Names, earlier []store.Turn) Plan {
	reader := question.NewReader(names, &r.model().Vocabulary)
	thread := r.threadOf(earlier)
	whole := r.plan(reader.Read(text), thread)
	if byParts, ok := r.planParts(reader, whole, thread); ok {
		return byParts
	}
	return whole
}

// plan routes one question. If it cannot, it tries each ordinary word that may be a product's name.
func (r *Router) plan(q question.Question, t thread) Plan {
	p := r.planInThread(q, t)
	if q.Has(question.Product) && p.isSure() {
		return p
	}
	for _, name := range q.Maybe {
		if !r.mayBeName(p, name) {
			continue
		}
		named := q.With(name)
		if other := r.planInThread(named, t); other.isSure() || !p.isSure() && other.attempts[0].isAboutOneThing() {
			p = other
			q = named
		}
	}
	return p
}

// A guess is an intent with its probability.
type guess struct {
	intent
	probability float32
}

// rank returns all intents, the likeliest first.
func (r *Router) rank(q question.Question) []guess {
	m := r.model()
	var guesses []guess
	for i, probability := range m.Classifier.probabilities(m.Vocabulary.features(q)) {
		guesses = append(guesses, guess{r.intents[i], probability})
	}
	sortGuesses(guesses)
	return guesses
}

// weigh lowers the odds of an intent that needs a product when the question has no trace of one,
// and of one that takes no product when the question names one.
func (r *Router) weigh(q question.Question, guesses []guess) []guess {
	const misfit = 0.1
	namesProduct := slices.ContainsFunc(q.All(question.Product), func(v question.Value) bool { return !v.Negated })
	isOrdinary := r.model().Vocabulary.IsGeneral
	mayName := q.Says("it", "its") && len(q.Values) < 2 || r.hasUnknownWord(q) ||
		slices.ContainsFunc(q.Maybe, func(v question.Value) bool { return !isOrdinary(q.Words[v.From].Text) }) ||
		slices.ContainsFunc(q.For(isOrdinary).Strange(), func(v question.Value) bool { return q.Words[v.From].Capital })

	guesses = slices.Clone(guesses)
	for i, g := range guesses[:maxAttempts] {
		takesNone := g.tool.Name != "" && g.tool.Class != tools.Approve && g.productArgument() == ""
		if namesProduct && takesNone || !namesProduct && !mayName && g.needsProduct() {
			guesses[i].probability *= misfit
		}
	}
	sortGuesses(guesses)
	return without(guesses, followUp)
}

func sortGuesses(guesses []guess) {
	slices.SortStableFunc(guesses, func(a, b guess) int { return cmp.Compare(b.probability, a.probability) })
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
