package route

import (
	"encoding/json"
	"slices"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/question"
)

// A thread is what a follow-up can point back to.
type thread struct {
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
		ids := slices.Concat(turn.Candidates, turn.Products)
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

// planInThread plans a question, with what it takes from the earlier ones.
func (r *Router) planInThread(q question.Question, t thread) Plan {
	q = t.withPointedProduct(q)
	guesses := r.rank(q)
	lead, confidence := leader(guesses)

	// The last question got no answer, so there is nothing to narrow.
	if t.last.label == "" && t.exists && lead.label == followUp && !q.Has(question.Product) && len(q.Maybe) == 0 {
		p := Plan{Question: q, attempts: r.decide(q, without(guesses, followUp)).attempts}
		r.offer(&p)
		return p
	}
	if t.isContinuedBy(q, lead) {
		lead, confidence = intent{label: followUp}, 1
	}
	if lead.label == followUp {
		if p, ok := r.planFollowUp(q, confidence, t); ok {
			return p
		}
	}

	if len(t.products) == 0 || q.Has(question.Product) {
		return r.decide(q, r.weigh(q, guesses))
	}
	p := r.decide(q, without(guesses, followUp))
	if len(p.Unknown) > 0 {
		return p
	}
	// A question with no product of its own may be about the thread's.
	best := p.attempts[0]
	const terse = 4
	isTerse := len(q.Words) <= terse && best.Group == tools.ListsOfProducts && !q.Says(wideWords...) &&
		!q.Has(question.Person, question.Type, question.Environment)
	hasPronoun := q.Says(pronouns...) && !best.Searches && !q.Says(wideWords...)
	if !best.lacksProduct() && !isTerse && !hasPronoun || best.lacksProduct() && r.hasUnknownWord(q) {
		return p
	}
	q = t.withLatestProducts(q)
	return r.decide(q, r.weigh(q, r.rank(q)), followUp)
}

var (
	pronouns = []string{"it", "its", "that one", "this one", "their", "them"}
	// wideWords show that a question is about more than the thread's product.
	wideWords = []string{
		"products", "assessments", "apps", "portfolio", "all", "everything", "anything", "else", "anyone", "everyone",
		"which", "ones", "list", "how many", "overall", "anywhere",
	}
)

func (r *Router) hasUnknownWord(q question.Question) bool {
	return len(q.For(r.model().Vocabulary.IsCommon).Strange()) > 0 && !q.Says(pronouns...)
}

// without removes a label, and shares out its probability.
func without(guesses []guess, label string) []guess {
	var (
		kept  []guess
		total float32
	)
	for _, g := range guesses {
		if g.label != label {
			kept = append(kept, g)
			total += g.probability
		}
	}
	for i := range kept {
		kept[i].probability /= total
	}
	return kept
}

var ordinals = map[string]int{
	"first": 0, "1st": 0, "top": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2, "fourth": 3, "4th": 3, "fifth": 4, "5th": 4,
}

// withPointedProduct finds the product of "the second one" or "the other one".
func (t thread) withPointedProduct(q question.Question) question.Question {
	for i, word := range q.Words {
		if _, inValue := q.ValueAt(i); inValue {
			continue
		}
		to := i + 1
		if slices.Contains([]string{"one", "product"}, q.WordAt(to).Text) {
			to++
		} else if q.WordAt(i-1).Text != "the" || to < len(q.Words) {
			continue
		}

		id := ""
		switch n, isOrdinal := ordinals[word.Text]; {
		case isOrdinal && n < len(t.listed):
			id = t.listed[n]
		case word.Text == "last" && len(t.listed) > 0:
			id = t.listed[len(t.listed)-1]
		case word.Text == "other" && len(t.others) == 1:
			id = t.others[0]
		default:
			continue
		}
		return q.With(question.Value{Kind: question.Product, Name: id, Title: id, From: i, To: to})
	}
	return q
}

// withLatestProducts adds the thread's products, and its version unless the question has one.
// The first product takes the place of a pronoun, or else follows the last word.
func (t thread) withLatestProducts(q question.Question) question.Question {
	at := slices.IndexFunc(q.Words, func(w question.Word) bool { return slices.Contains(pronouns, w.Text) })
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
	if !q.Has(question.Version) && !q.Says("current", "latest", "now") {
		q = q.After(question.Question{Values: t.values}.All(question.Version))
	}
	return q
}
