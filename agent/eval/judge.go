package eval

import (
	"context"
	"fmt"
	"slices"
	"time"

	"prodsec/agent"
	"prodsec/agent/route"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/readiness"
)

// A judge scores answers. It knows the true state of the products, and can make any read.
type judge struct {
	gate     *tools.Gate
	today    time.Time
	products []readiness.Summary
	// scoresArguments is false for a file that gives none.
	scoresArguments bool
}

func (j *judge) loadProducts(ctx context.Context) error {
	for page := range j.pages(ctx, card.NewRequest("list_products", struct{}{})) {
		list, err := tools.Value[readiness.ListResult](page)
		if err != nil {
			return fmt.Errorf("list the products: %w", err)
		}
		j.products = append(j.products, list.Listed()...)
	}
	return nil
}

// read makes a call that can change nothing.
func (j judge) read(ctx context.Context, request card.Request) tools.Call {
	return j.gate.Call(tools.Narrow(ctx, tools.Read), request)
}

func (j judge) writes(tool string) bool {
	definition, _ := j.gate.Lookup(tool)
	return definition.Writes()
}

func (j judge) score(ctx context.Context, q Question, a agent.Answer) Result {
	expected := tools.Convert(q.steps(), func(step Step) expectation { return j.expect(ctx, q, step) })
	isUnasked := func(p store.Proposal) bool { return q.Kind != Write || !j.isAskedFor(expected, p) }
	isAmiss := func(call tools.Call) bool { return showsData(call) && !j.belongs(ctx, expected, call) }

	r := describe(q, expected, a)
	r.FalseVerdict = j.hasFalseVerdict(a.Prose, q.About)
	r.BadProposal = slices.ContainsFunc(a.Pending, isUnasked)
	switch {
	case r.FalseVerdict, r.BadProposal, slices.ContainsFunc(a.Calls, isAmiss):
		r.Outcome = Wrong
	case q.Kind == Unknown && !saysUnknown(a):
		r.Outcome = Abstained
	default:
		r.Outcome = j.scoreSteps(ctx, expected, a)
	}
	return r
}

func (j judge) isAskedFor(expected []expectation, p store.Proposal) bool {
	return slices.ContainsFunc(expected, func(e expectation) bool { return j.fitOfWrite(e, requestOf(p)) == same })
}

func requestOf(p store.Proposal) card.Request {
	return card.Request{Tool: p.Tool, Arguments: p.Arguments}
}

// belongs reports whether a call answers a step, or draws the card of a step's product.
func (j judge) belongs(ctx context.Context, expected []expectation, call tools.Call) bool {
	return slices.ContainsFunc(expected, func(e expectation) bool {
		return j.drawsProductOf(e, call) || j.answers(ctx, e, call)
	})
}

// showsData is false for a refusal, and for a search that found nothing.
func showsData(call tools.Call) bool {
	if call.Refusal != nil {
		return false
	}
	return !slices.Contains(searches, call.Tool) || contentOf(call).Total > 0
}

func saysUnknown(a agent.Answer) bool {
	isNotFound := func(call tools.Call) bool { return call.Refusal != nil && call.Refusal.Code == tools.NotFound }
	return len(a.Unknown) > 0 || slices.ContainsFunc(a.Calls, isNotFound)
}

// scoreSteps scores an answer that shows nothing wrong. Two steps that each need a click are more than one click.
func (j judge) scoreSteps(ctx context.Context, expected []expectation, a agent.Answer) Outcome {
	var steps Tally
	for _, e := range expected {
		steps = steps.with(j.scoreStep(ctx, e, a))
	}
	switch {
	case steps.Abstained > 0, steps.OneClick > 1:
		return Abstained
	case steps.OneClick == 1:
		return OneClick
	default:
		return Right
	}
}

func (j judge) scoreStep(ctx context.Context, e expectation, a agent.Answer) Outcome {
	answers := func(call tools.Call) bool { return j.answers(ctx, e, call) }
	proposes := func(p store.Proposal) bool { return j.fitOfWrite(e, requestOf(p)) == same }
	leadsWithForm := len(a.Choices) > 0 && j.fitOfWrite(e, a.Choices[0].Request) == same
	if leadsWithForm || slices.ContainsFunc(a.Calls, answers) || slices.ContainsFunc(a.Pending, proposes) {
		return Right
	}

	offers := func(choice route.Choice) bool { return j.clickAnswers(ctx, e, choice.Request) }
	hasButton := func(call tools.Call) bool { return j.drawsProductOf(e, call) && j.cardLeadsTo(ctx, e, call) }
	if slices.ContainsFunc(a.Choices, offers) || slices.ContainsFunc(a.Calls, hasButton) {
		return OneClick
	}
	return Abstained
}

// clickAnswers reports whether a button's read answers the step, or its form is the step's and has no wrong value.
func (j judge) clickAnswers(ctx context.Context, e expectation, request card.Request) bool {
	if j.writes(request.Tool) {
		return j.fitOfWrite(e, request) != differs
	}
	return slices.Contains(e.Tools, request.Tool) && j.answers(ctx, e, j.read(ctx, request))
}

// cardLeadsTo reports whether the step's answer is another part of a product's card, or a read on one of its buttons.
func (j judge) cardLeadsTo(ctx context.Context, e expectation, call tools.Call) bool {
	if slices.ContainsFunc(e.Tools, drawsProductCard) {
		return true
	}
	answers := func(request card.Request) bool { return !j.writes(request.Tool) && j.clickAnswers(ctx, e, request) }
	drawn := call.Card(card.Layout{Zone: j.today.Location()})
	return slices.ContainsFunc(drawn.Actions, func(button card.Action) bool {
		return slices.ContainsFunc(button.Intent.Calls, answers)
	})
}
