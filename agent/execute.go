package agent

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"prodsec/tools"
	"prodsec/tools/card"
)

// A Doubt is a question back to the asker.
type Doubt struct {
	Question string
	Options  []Option
}

// An Option is one way to settle a doubt.
type Option struct {
	Label   string
	Request card.Request
}

// carryOut makes a plan's calls, unless it must first ask what was meant. explain adds how the question was taken.
func (t *turn) carryOut(ctx context.Context, p plan, explain bool) {
	for _, st := range p.steps {
		if t.answer.Doubt = t.doubtAbout(p, st); t.answer.Doubt != nil {
			t.memory.Tool = st.tool
			return
		}
	}
	ctx = tools.WithCaller(ctx, t.asker.Within(tools.Read))
	var readings, notes []string
	for _, st := range p.steps {
		ref, reading := "", t.topic(st.tool)
		if s := st.subject; s != nil {
			if ref = s.ref(); len(s.Products) == 1 {
				reading += " of " + s.Products[0].ProductName
			}
			if s.Guessed && !explain {
				notes = append(notes, fmt.Sprintf("I took “%s” to mean %s.", s.typed, s.Products[0].ProductName))
			}
		}
		readings = append(readings, reading)
		if request := st.request(t, ref); !t.hasCalled(request) {
			t.keep(t.agent.gate.Call(ctx, request))
		}
	}
	if explain {
		notes = []string{"I took that as asking for " + strings.Join(readings, ", and ") + "."}
	}
	t.note(slices.Compact(notes)...)
}

func (t *turn) doubtAbout(p plan, st step) *Doubt {
	s := st.subject
	switch {
	case st.lacksSubject(t):
		return &Doubt{
			Question: "Which product do you want " + t.topic(st.tool) + " of? I did not recognise one in that.",
			Options:  []Option{{"List the products", card.NewRequest("list_products", struct{}{})}},
		}
	case s == nil || len(s.Products) == 0, len(s.Products) == 1 && !p.doubtful:
		return nil
	}
	d := &Doubt{Question: "Which product do you mean?"}
	for _, product := range s.Products {
		d.Options = append(d.Options, Option{product.Title() + " (" + product.ProductID + ")", st.request(t, product.ProductID)})
		t.memory.Candidates = append(t.memory.Candidates, product.ProductID)
	}
	return d
}

// doBest answers with no model. It only ever reads, and offers choices where it cannot tell what is wanted.
func (t *turn) doBest(ctx context.Context, p plan, trouble *Trouble) {
	if p.sound {
		t.carryOut(ctx, p, true)
		if trouble.Cause != ModelOff {
			t.note(trouble.Message)
		}
		return
	}
	if p.intent == reading && len(p.subjects) <= 1 && !p.doubtful {
		t.answer.Doubt = t.offerViews(p, "I am not sure what you are after. Is it one of these?", toolsOf(p.views)...)
	}
	if t.answer.Doubt == nil || trouble.Cause != ModelOff {
		t.answer.Trouble = trouble
	}
	if p.intent != reading && len(p.subjects) == 1 {
		t.answer.Doubt = t.offerViews(p, "Its cards have a button for every change.", "check_assessment_readiness", "get_assessment", "get_product_info")
	}
}

// offerViews offers those of the tools that can be called for the plan's subject, or returns nil if none can.
func (t *turn) offerViews(p plan, question string, views ...string) *Doubt {
	d, ref, name := &Doubt{Question: question}, "", ""
	if len(p.subjects) == 1 {
		if ref = p.subjects[0].ref(); len(p.subjects[0].Products) == 1 {
			name = " of " + p.subjects[0].Products[0].ProductName
		}
	}
	for _, tool := range views {
		if topic := t.topic(tool) + name; (t.catalog.subjectOf[tool] == "") == (ref == "") {
			d.Options = append(d.Options, Option{strings.ToUpper(topic[:1]) + topic[1:], step{match: match{tool: tool}}.request(t, ref)})
		}
	}
	if len(d.Options) == 0 {
		return nil
	}
	return d
}

// declineApproval needs no model, since none is ever offered an approval.
func (t *turn) declineApproval(p plan) {
	const why = "An approval takes a reviewer's own click, on the card that shows what is being approved."
	t.answer.Doubt = &Doubt{Question: why, Options: []Option{{"My queue", card.NewRequest("get_worklist", struct{}{})}}}
	if len(p.subjects) == 1 && len(p.subjects[0].Products) == 1 {
		review := step{match: match{tool: "get_assessment"}}.request(t, p.subjects[0].ref())
		t.answer.Doubt.Options = []Option{{"Review " + p.subjects[0].Products[0].Title(), review}}
	}
}

// lookAhead makes those calls of a plan that need no question back. The model can go on to others,
// so a plausible guess will do, if the asker is told that it is one.
func (t *turn) lookAhead(ctx context.Context, p plan) {
	p.steps = slices.DeleteFunc(slices.Clone(p.steps), func(st step) bool {
		return st.lacksSubject(t) || st.subject != nil && st.subject.ref() == ""
	})
	isPlausible := len(p.views) > 0 && p.views[0].score >= plausible
	if (p.sound || isPlausible) && !p.doubtful && len(p.steps) > 0 {
		t.carryOut(ctx, p, !p.sound)
	}
}
