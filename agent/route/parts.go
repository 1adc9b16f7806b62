package route

import (
	"regexp"
	"slices"
	"strings"

	"prodsec/store"
	"prodsec/tools/card"
	"prodsec/tools/question"
)

// maxParts is the most sentences that are routed one by one.
const maxParts = 5

// partEnd matches the end of a sentence, and an "and" before a new question. Its group begins the next part.
var partEnd = regexp.MustCompile(`(?i)[.?!;:]\s+|\n+|\s[-—–]\s|,?\s(?:and|plus|also|then)\s(?:also\s|then\s)?` +
	`((?:who|what|which|when|where|why|how|show|list|give|tell)\b)|,\s(?:and\s|also\s|so\s|but\s)?` +
	`((?:who|whos|what|whats|which|when|where|why|how|hows|is|are|does|do|did|has|can|could|show|list|give|tell)\b)`)

func splitParts(text string) []string {
	var parts []string
	start := 0
	for _, match := range partEnd.FindAllStringSubmatchIndex(text, -1) {
		parts = append(parts, text[start:match[0]])
		start = match[1]
		if word := max(match[2], match[4]); word >= 0 {
			start = word
		}
	}
	parts = append(parts, text[start:])
	return slices.DeleteFunc(parts, func(part string) bool { return len(question.Split(part)) == 0 })
}

// planParts routes each sentence by itself, as a follow-up to those before it. It reports false unless each one is
// answered, or is an aside such as "quick question".
func (r *Router) planParts(reader *question.Reader, whole Plan, t thread) (Plan, bool) {
	parts := splitParts(whole.Question.Text)
	if len(parts) < 2 || len(parts) > maxParts || whole.Outcome == Change || len(whole.Memory.Candidates) > 0 {
		return Plan{}, false
	}

	var plans []Plan
	for _, part := range parts {
		p := r.plan(reader.Read(strings.TrimSpace(part)), t)
		if r.isAside(p, len(plans) > 0) {
			continue
		}
		plans = append(plans, p)
		t = r.threadOf([]store.Turn{p.Memory})
	}
	if len(plans) == 1 && (plans[0].isSure() && !plans[0].attempts[0].Searches || !whole.isSure()) {
		return plans[0], true
	}
	return join(whole, plans)
}

// isAside reports whether a part can be left out. Before the question it may have any words but a name.
// After it, it might be a condition, so it must plainly be a remark.
func (r *Router) isAside(p Plan, isAfterQuestion bool) bool {
	q := p.Question
	hasName := slices.ContainsFunc(q.Values, func(v question.Value) bool {
		return tokenOf(v) != "" && v.Kind != question.Date && v.Kind != question.Number
	})
	if hasName || slices.ContainsFunc(q.Maybe, func(name question.Value) bool { return !name.Guessed }) {
		return false
	}
	if isAfterQuestion {
		return p.Outcome == Remark && !q.Has(question.State, question.Negation, question.Date, question.Number)
	}
	return p.Outcome == Remark || !p.isSure() && len(p.Unknown) == 0 && !q.Has(question.State)
}

// join makes one plan of several that are all answered. Parts that are alike are one question, and are not joined.
func join(whole Plan, plans []Plan) (Plan, bool) {
	joined := whole
	joined.Outcome = Answered
	joined.Calls, joined.Notes, joined.Choices, joined.Unknown, joined.Asks = nil, nil, nil, nil, ""

	var products []string
	for i, p := range plans {
		if !p.isSure() || isFragment(p.Question) || i > 0 && p.ignoresWords() || i > 0 && isSameQuestion(plans[i-1], p) {
			return Plan{}, false
		}
		for _, request := range p.Calls {
			if !slices.ContainsFunc(joined.Calls, func(other card.Request) bool { return other.Equal(request) }) {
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
	return joined, len(plans) > 1 && len(joined.Calls) <= MaxCalls
}

// isSameQuestion reports whether the second part only says more about the first one's list, or restates it.
func isSameQuestion(first, second Plan) bool {
	a, b := first.attempts[0], second.attempts[0]
	return a.isLike(b.intent) && !a.isAboutOneThing() && !b.isAboutOneThing()
}

// isFragment reports whether a part is only a name or a word, as in "Billing: who accepted it, and when?".
func isFragment(q question.Question) bool {
	words := len(q.Words)
	for _, product := range q.All(question.Product) {
		words -= min(product.To, len(q.Words)) - product.From
	}
	return words == 0 || len(question.Split(q.Text)) == 1
}

// ignoresWords reports whether a plan passes over strange words. In a later part, they are more likely an aside.
func (p Plan) ignoresWords() bool { return len(p.attempts[0].strange) > 0 }
