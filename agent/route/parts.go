package route

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"prodsec/rules/lazyregexp"
	"prodsec/store"
	"prodsec/tools/question"
)

// maxParts is the most sentences that are routed one by one.
const maxParts = 5

// A part is a sentence of a question, or a clause that may be a question of its own.
type part struct {
	text string
	// isAdded is set if it begins with a word such as "and".
	isAdded bool
}

// partEnd matches what stands between two parts. Its one group that matches is the first word of the next.
var partEnd = sync.OnceValue(func() *regexp.Regexp {
	const (
		adds  = `(?:and|plus|also|then)\s`
		asks  = `(?:who|whos|what|whats|which|when|where|why|how|hows|show|list|give|tell|its|any)\b`
		helps = `(?:is|are|does|do|did|has|can|could)\b`
	)
	return regexp.MustCompile(`(?i)[.?!;:]\s+|\n+|\s[-—–]\s|` +
		`,\s(` + adds + `|(?:so\s|but\s)?(?:` + asks + `|` + helps + `))|` +
		`\s(and\s(?:also|then)\s|` + adds + `(?:` + asks + `|` + helps + `))`)
})

var addition = lazyregexp.New(`(?i)^(?:oh,?\s)?(?:(?:and|plus|also|then),?\s)+`)

func splitParts(text string) []part {
	var parts []part
	add := func(text string) {
		text = strings.TrimSpace(text)
		rest := addition.ReplaceAllString(text, "")
		if len(question.Split(rest)) > 0 {
			parts = append(parts, part{text: rest, isAdded: rest != text})
		}
	}

	start := 0
	for _, match := range partEnd().FindAllStringSubmatchIndex(text, -1) {
		add(text[start:match[0]])
		start = match[1]
		if word := max(match[2], match[4]); word >= 0 {
			start = word
		}
	}
	add(text[start:])
	return parts
}

// planParts routes each part by itself, as a follow-up to those before it. It reports false unless each one is
// a question of its own and is answered, or is an aside such as "quick question".
func (r *Router) planParts(reader *question.Reader, whole Plan, t thread) (Plan, bool) {
	parts := splitParts(whole.Question.Text)
	if len(parts) < 2 || len(parts) > maxParts || whole.Outcome == Change || len(whole.Memory.Candidates) > 0 {
		return Plan{}, false
	}

	var plans []Plan
	for _, part := range parts {
		p := r.plan(reader.Read(part.text), t)
		if isAside(p, len(plans) > 0) {
			continue
		}
		if len(plans) > 0 && !isNextQuestion(plans[len(plans)-1], p, part.isAdded) {
			return halfAnswered(whole, plans[len(plans)-1], p, part.isAdded)
		}
		plans = append(plans, p)
		t = r.threadOf([]store.Turn{p.Memory})
	}

	switch {
	case len(plans) == 0:
		return Plan{}, false
	case len(plans) == 1:
		p := plans[0]
		return p, p.isSure() && !p.attempts[0].Searches || !whole.isSure()
	default:
		joined := join(whole, plans)
		return joined, len(joined.Calls) <= MaxCalls
	}
}

// halfAnswered offers a choice for each of two questions, if the card that answers the whole text would leave one of
// them out. A card ignores the words that it does not know, so nothing else would stop it.
func halfAnswered(whole, first, second Plan, isAdded bool) (Plan, bool) {
	best := whole.attempts[0]
	isLeftOut := func(p Plan) bool {
		a := p.attempts[0]
		return p.Outcome != Remark && !a.isLike(best.intent) && a.probability >= likely && !a.lacksProduct()
	}
	if !isAdded || !whole.isSure() || !best.isAboutOneThing() || !isLeftOut(first) && !isLeftOut(second) {
		return Plan{}, false
	}

	p := Plan{Question: whole.Question, Asks: askWhichFirst, attempts: whole.attempts}
	for _, a := range []attempt{first.attempts[0], second.attempts[0]} {
		p.addChoices(a)
		p.Tools = appendNew(p.Tools, a.tool.Name)
	}
	return p, true
}

// isAside reports whether a part can be left out. Before the question, it may have a date or a number.
// After it, any word might be a condition, so it must plainly be a remark.
func isAside(p Plan, isAfterQuestion bool) bool {
	q := p.Question
	if isAfterQuestion {
		return p.Outcome == Remark && len(q.Values) == 0
	}
	mayMatter := func(v question.Value) bool {
		isChatter := v.Kind == question.Date || v.Kind == question.Number || v.Name == question.Me ||
			p.Outcome == Remark && (v.Kind == question.Negation || v.IsState(question.Required))
		return !isChatter
	}
	if slices.ContainsFunc(q.Values, mayMatter) || q.MayNameProduct() {
		return false
	}
	return p.Outcome == Remark || !p.isSure() && len(p.Unknown) == 0 && len(q.Values) == 0
}

// isNextQuestion reports whether two parts are both answered, and the second asks something more than the first.
// With no "and" between them, it must be about something else, since it may only explain the first.
func isNextQuestion(first, second Plan, isAdded bool) bool {
	if !first.isSure() || !second.isSure() || isFragment(first.Question) || isFragment(second.Question) && !isAdded {
		return false
	}
	a, b := first.attempts[0], second.attempts[0]
	isSameProduct := slices.Equal(first.Memory.Products, second.Memory.Products)
	if isAdded {
		isOnlyWords := len(b.strange) > 0 || len(question.Split(second.Question.Text)) == 1 && isSameProduct
		isSameQuestion := a.isLike(b.intent) && isSameProduct
		return !isOnlyWords && !isSameQuestion
	}
	return a.isAboutOneThing() && b.isAboutOneThing() && !isSameProduct
}

// isFragment reports whether a part is only a product's name, as in "Billing: what is missing?".
func isFragment(q question.Question) bool {
	words := len(q.Words)
	for _, product := range q.All(question.Product) {
		words -= product.To - product.From
	}
	return words == 0
}

// join makes one plan of several that are all answered.
func join(whole Plan, plans []Plan) Plan {
	joined := Plan{Outcome: Answered, Question: whole.Question, Tools: whole.Tools, attempts: whole.attempts}
	var products []string
	for _, p := range plans {
		for _, request := range p.Calls {
			if !slices.ContainsFunc(joined.Calls, request.Equal) {
				joined.Calls = append(joined.Calls, request)
			}
		}
		for _, note := range p.Notes {
			joined.Notes = appendNew(joined.Notes, note)
		}
		for _, id := range p.Memory.Products {
			products = appendNew(products, id)
		}
		joined.Memory = p.Memory
	}
	joined.Memory.Products = products
	return joined
}
