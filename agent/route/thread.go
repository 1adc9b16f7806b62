package route

import (
	"encoding/json"
	"slices"

	"prodsec/store"
	"prodsec/tools/question"
)

// A thread is what a follow-up can point back to.
type thread struct {
	// exists is false for the first question.
	exists bool
	// last is the intent of the last question that had one, and values are those that it used.
	last   intent
	values []question.Value
	// products are the ids that the last answer was about.
	products []string
	// others come from the last turn that had products besides those.
	others []string
	// listed come from the last turn that showed or offered several.
	listed []string
}

func (r *Router) threadOf(turns []store.Turn) thread {
	t := thread{exists: len(turns) > 0}
	isLatest := func(id string) bool { return slices.Contains(t.products, id) }
	hasLatest := false
	for _, turn := range slices.Backward(turns) {
		if !hasLatest && (turn.Tool != "" || len(turn.Products) > 0) {
			hasLatest = true
			t.products = turn.Products
			t.last = r.intentOf(turn)
			if json.Unmarshal(turn.Values, &t.values) != nil && !t.last.needsProduct() {
				t.last = intent{} // its filters are not known, so it cannot be narrowed
			}
		}
		ids := slices.Clone(turn.Candidates)
		for _, id := range turn.Products {
			ids = appendNew(ids, id)
		}
		if t.listed == nil && (len(ids) > 1 || len(turn.Candidates) > 0) {
			t.listed = slices.Clone(ids)
		}
		if len(t.others) == 0 {
			t.others = slices.DeleteFunc(ids, isLatest)
		}
	}
	return t
}

func (r *Router) intentOf(turn store.Turn) intent {
	for _, in := range r.intents {
		if turn.Tool != "" && in.tool.Name == turn.Tool && (in.Topic == turn.Topic || turn.Topic == "") {
			return in
		}
	}
	return intent{}
}

// remember notes what a follow-up needs of an attempt.
func (p *Plan) remember(a attempt) {
	values := []question.Value{}
	for _, c := range a.calls {
		for _, v := range c.values {
			isKept := func(other question.Value) bool { return other.Kind == v.Kind && other.From == v.From }
			if !slices.ContainsFunc(values, isKept) {
				values = append(values, v)
			}
		}
		if c.product.Name != "" && a.doubtful == "" {
			p.Memory.Products = appendNew(p.Memory.Products, c.product.Name)
		}
	}
	p.Memory.Tool = a.tool.Name
	p.Memory.Topic = a.Topic
	p.Memory.Values, _ = json.Marshal(values) // a Value always has a JSON form
	if a.Searches || !a.isAboutOneThing() && !a.usesAll() && !a.lacksProduct() {
		p.Memory.Values = nil // a follow-up would build on half a question
	}
}

// withNamedProducts remembers the products of a question that got only choices, so that "it" is not an earlier one.
func (p Plan) withNamedProducts() Plan {
	if p.Memory.Tool != "" {
		return p
	}
	for _, v := range p.Question.All(question.Product) {
		if v.Name != "" && !v.Negated && len(p.Memory.Products) < MaxCalls {
			p.Memory.Products = appendNew(p.Memory.Products, v.Name)
		}
	}
	if len(p.Memory.Products) > 0 && p.attempts[0].doubtful != "" {
		p.Memory = store.Turn{Tool: p.attempts[0].tool.Name} // it is about a product, but which is not known
	}
	return p
}

var ordinals = []string{"first 1st top", "second 2nd", "third 3rd", "fourth 4th", "fifth 5th"}

// withPointedProduct finds the product of "the second one" or "the other one".
func (t thread) withPointedProduct(q question.Question) question.Question {
	for i, word := range q.Words {
		to := i + 1
		isBeforeOne := q.WordAt(to).Is("one product")
		if isBeforeOne {
			to++
		}
		isLastNoun := q.WordAt(i-1).Is("the") && to == len(q.Words)
		_, inValue := q.ValueAt(i)
		if id := t.pointedAt(word); id != "" && !inValue && (isBeforeOne || isLastNoun) {
			return q.With(question.Value{Kind: question.Product, Name: id, Title: id, From: i, To: to})
		}
	}
	return q
}

// pointedAt returns the id of the product that a word such as "second" points to, or "".
func (t thread) pointedAt(word question.Word) string {
	switch n := slices.IndexFunc(ordinals, word.Is); {
	case n >= 0 && n < len(t.listed):
		return t.listed[n]
	case word.Is("last") && len(t.listed) > 0:
		return t.listed[len(t.listed)-1]
	case word.Is("other") && len(t.others) == 1:
		return t.others[0]
	default:
		return ""
	}
}

// withLatestProducts adds the thread's products, and its version unless the question has one.
// The first product takes the place of a pronoun, or else follows the last word.
func (t thread) withLatestProducts(q question.Question) question.Question {
	at := slices.IndexFunc(q.Words, func(w question.Word) bool { return w.Is("it its they their them") })
	if _, inValue := q.ValueAt(at); inValue {
		at = -1
	}
	for i, id := range t.products {
		if i > 0 || at < 0 {
			q.Words = append(slices.Clip(q.Words), question.Word{Text: "for"}, question.Word{Text: "it"})
			at = len(q.Words) - 1
		}
		product := question.Value{Kind: question.Product, Name: id, Title: id, From: at, To: at + 1}
		for _, v := range t.values {
			if v.Kind == question.Product && v.Name == id {
				product.Title = v.Title
				product.Detail = v.Detail
			}
		}
		q = q.With(product)
	}
	if !q.Has(question.Version) && !q.Says(current) {
		q = q.After(question.Question{Values: t.values}.All(question.Version))
	}
	return q
}
