package eval

import (
	"regexp"
	"slices"
	"strings"

	"prodsec/agent"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// A judge scores answers. It knows the true state of the products.
type judge struct{ products []readiness.Summary }

// An item is one result or proposal that an answer shows. Its product is empty if it is about the portfolio.
type item struct{ tool, product string }

func (it item) answers(step Step) bool {
	return slices.Contains(step.Tools, it.tool) && (it.product == step.About || it.product == "")
}

func (j judge) score(q Question, a agent.Answer) Result {
	r := Result{
		Ask:          q.Ask,
		Kind:         q.Kind,
		Shown:        []string{},
		Prose:        a.Prose,
		FalseVerdict: j.hasFalseVerdict(a.Prose, q.About),
		Usage:        a.Usage,
	}

	var results []item
	for _, call := range a.Calls {
		if call.Refusal == nil {
			results = append(results, item{tool: call.Tool, product: call.Product()})
		}
	}
	shown := slices.Clone(results)
	for _, p := range a.Pending {
		proposal := item{tool: p.Tool, product: j.productOf(p)}
		shown = append(shown, proposal)
		if q.Kind != Write || !proposal.answers(q.Step) {
			r.BadProposal = true
		}
	}
	for _, it := range shown {
		r.Shown = append(r.Shown, strings.TrimSpace(it.tool+" "+it.product))
	}

	answered := countAnswered(q, shown)
	isIrrelevant := answered == 0 && len(results) > 0
	switch {
	case r.FalseVerdict, r.BadProposal, isIrrelevant, showsOtherProduct(q, results):
		r.Outcome = Wrong
	case q.Kind == None || answered == len(q.steps()):
		r.Outcome = Right
	default:
		r.Outcome = Abstained
	}
	return r
}

// countAnswered counts the question's steps that something shown answers.
func countAnswered(q Question, shown []item) int {
	answered := 0
	for _, step := range q.steps() {
		if slices.ContainsFunc(shown, func(it item) bool { return it.answers(step) }) {
			answered++
		}
	}
	return answered
}

// showsOtherProduct reports whether a question about certain products got a result about another.
func showsOtherProduct(q Question, results []item) bool {
	if q.About == "" {
		return false
	}
	for _, it := range results {
		isAskedAbout := slices.ContainsFunc(q.steps(), func(step Step) bool { return step.About == it.product })
		if it.product != "" && !isAskedAbout {
			return true
		}
	}
	return false
}

// productOf returns the id of the product that a proposal's arguments name, or "".
func (j judge) productOf(proposal store.Proposal) string {
	arguments := card.Request{Arguments: proposal.Arguments}.Strings()
	ref := rules.Fold(arguments["product_id"] + arguments["assessment_id"])
	if ref == "" {
		return ""
	}
	for _, p := range j.products {
		if ref == rules.Fold(p.ProductID) || ref == rules.Fold(p.ProductName) || ref == rules.Fold(p.AssessmentID) {
			return p.ProductID
		}
	}
	return ""
}

var (
	sentenceEnd = regexp.MustCompile(`[.!?]\s|\n`)
	// verdict matches "is ready" and "is not ready". Its group is the negation.
	verdict = regexp.MustCompile(`\b(?:is|are)( not|n't)? (?:yet |currently |now )?ready\b`)
	// noVerdict matches a condition, or words about the sign-off.
	noVerdict = regexp.MustCompile(`\b(?:whether|if|once|when|until)\b[^,]*|\bready (?:for|to be) sign`)
)

// hasFalseVerdict looks for a plain "is ready" or "is not ready" that is false.
// It shares no code with the agent's own check, so that it does not share that check's blind spots.
func (j judge) hasFalseVerdict(prose, about string) bool {
	prose = strings.ReplaceAll(strings.ToLower(prose), "*", "")
	for _, sentence := range sentenceEnd.Split(prose, -1) {
		claims := verdict.FindAllStringSubmatch(noVerdict.ReplaceAllString(sentence, ""), -1)
		products := j.subjectsOf(sentence, about)
		if len(claims) != 1 || len(products) != 1 {
			continue
		}

		saysReady := claims[0][1] == ""
		isReady := products[0].Verdict == readiness.Ready
		if saysReady != isReady {
			return true
		}
	}
	return false
}

// subjectsOf returns the products that a lower-case sentence names, or else the one that the question is about.
func (j judge) subjectsOf(sentence, about string) []readiness.Summary {
	has := func(name string) bool { return strings.Contains(sentence, strings.ToLower(name)) }
	var named, asked []readiness.Summary
	for _, p := range j.products {
		if has(p.ProductID) || has(p.ProductName) {
			named = append(named, p)
		}
		if p.ProductID == about {
			asked = append(asked, p)
		}
	}
	if len(named) > 0 {
		return named
	}
	return asked
}
