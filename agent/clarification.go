package agent

import (
	"strings"

	"prodsec/tools"
)

// A clarification is a question back to the asker.
type clarification struct {
	Question string
	Options  []Choice
}

// askBack puts a clarification in the answer. It reports whether there was one.
func (t *turn) askBack(c *clarification) bool {
	if c == nil {
		return false
	}
	t.answer.Asks = c.Question
	t.answer.Choices = c.Options[:min(len(c.Options), MaxChoices)]
	return true
}

// clarify asks which product a step is about. It returns nil if that is clear.
func (t *turn) clarify(p plan, st step) *clarification {
	if st.lacksSubject(t) {
		return &clarification{
			Question: "Which product do you want " + t.topic(st.tool) + " of? I did not recognise one in that.",
			Options:  []Choice{t.option("List the products", t.toolFor(tools.ListsProducts), "")},
		}
	}
	if st.subject == nil {
		return nil
	}
	products := st.subject.Products
	if len(products) == 0 || len(products) == 1 && !p.doubtful {
		return nil
	}

	d := &clarification{Question: "Which product do you mean?"}
	for _, product := range products {
		d.Options = append(d.Options, Choice{
			Label:   product.Title() + " (" + product.ProductID + ")",
			Request: st.request(t, product.ProductID),
		})
		t.memory.Candidates = append(t.memory.Candidates, product.ProductID)
	}
	return d
}

// offerReads offers those of the tools that can be called for the plan's subject. It returns nil if none can.
func (t *turn) offerReads(p plan, question string, reads ...string) *clarification {
	var about step
	if len(p.subjects) == 1 {
		about.subject = &p.subjects[0]
	}
	ref := about.ref()

	var options []Choice
	for _, tool := range reads {
		if t.catalog.needsSubject(tool) != (ref != "") {
			continue
		}
		topic := t.topicOf(tool, about.subject)
		options = append(options, t.option(strings.ToUpper(topic[:1])+topic[1:], tool, ref))
	}
	if len(options) == 0 {
		return nil
	}
	return &clarification{Question: question, Options: options}
}

// offerProductCards points to the cards on which a person can make a change without the model.
func (t *turn) offerProductCards(p plan) *clarification {
	purposes := []tools.Purpose{tools.ShowsReadiness, tools.ShowsAssessment, tools.ShowsProduct}
	return t.offerReads(p, "Its cards have a button for every change.", tools.Convert(purposes, t.toolFor)...)
}

// declineApproval answers a request for an approval. It needs no model, because no model is ever offered one.
func (t *turn) declineApproval(p plan) {
	option := t.option("My queue", t.toolFor(tools.ShowsWorklist), "")
	if len(p.subjects) == 1 && len(p.subjects[0].Products) == 1 {
		s := p.subjects[0]
		option = t.option("Review "+s.Products[0].Title(), t.toolFor(tools.ShowsAssessment), s.ref())
	}
	t.askBack(&clarification{
		Question: "An approval takes a reviewer's own click, on the card that shows what is being approved.",
		Options:  []Choice{option},
	})
}

// option offers a tool for the product or assessment that ref names. An empty ref names none.
func (t *turn) option(label, tool, ref string) Choice {
	st := step{match: match{tool: tool}}
	return Choice{Label: label, Request: st.request(t, ref)}
}
