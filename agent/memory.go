package agent

import (
	"context"
	"fmt"
	"slices"

	"prodsec/agent/route"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/question"
	"prodsec/tools/readiness"
)

// These limits keep what a conversation adds to a prompt to about 2 KB.
const (
	maxEarlierTurns       = 6
	maxRememberedQuestion = 250 // characters
)

// loadEarlier reads the last turns of the conversation. It skips other people's private turns.
func (t *turn) loadEarlier(ctx context.Context) error {
	if t.Conversation == "" {
		return nil
	}
	isHidden := func(e store.Turn) bool { return e.Private && !e.Asker.Is(t.asker.Person) }
	db := t.agent.db
	turns, err := db.Turns(ctx, t.Conversation, db.Now().Add(-store.ConversationLifetime), maxEarlierTurns)
	if err != nil {
		return err
	}
	t.earlier = slices.DeleteFunc(turns, isHidden)
	return nil
}

// remember stores the question, with what a follow-up needs of its plan and its answer.
func (t *turn) remember(ctx context.Context) {
	if t.Conversation == "" {
		return
	}
	m := t.memory()
	m.Asker = t.asker.Person
	m.Question = fmt.Sprintf("%.*s", maxRememberedQuestion, t.Text)
	m.Private = t.answer.Restricted()
	for _, call := range t.answer.Calls {
		if list := t.privateListBehind(call); list != nil {
			m.Candidates = list // so the next follow-up is private too, even once the list's own turn is forgotten
		}
	}

	err := t.agent.db.AddTurn(ctx, t.Conversation, t.ID, m)
	if err != nil && ctx.Err() == nil {
		t.agent.log.Error("cannot remember a question", "error", err)
	}
}

// memory adds what the results show to the plan's memory. If the plan did not make the answer, its values say nothing
// of it, and are left out.
func (t *turn) memory() store.Turn {
	var shown store.Turn
	for _, call := range t.answer.Calls {
		if refused(call) {
			continue
		}
		shown.Tool = call.Tool
		id := call.Product()
		if id != "" && !slices.Contains(shown.Products, id) && len(shown.Products) < route.MaxCalls {
			shown.Products = append(shown.Products, id)
		}
		if list, ok := call.Value.(readiness.ListResult); ok {
			shown.Candidates = tools.Convert(list.Listed(), func(s readiness.Summary) string { return s.ProductID })
		}
	}

	m := t.plan.Memory
	isPlanned := t.plan.Outcome == route.Answered && m.Tool != ""
	if shown.Tool != "" && !isPlanned {
		return shown
	}
	if len(shown.Products) > 0 {
		m.Products = shown.Products
	}
	if len(shown.Candidates) > 0 {
		m.Candidates = shown.Candidates
	}
	return m
}

// privateListBehind returns the private list that a call's product was taken from, as in "is the first one ready?".
// A channel that saw the answer would learn that the product is on that list.
func (t *turn) privateListBehind(call tools.Call) []string {
	ids := []string{call.Product()}
	for _, v := range t.plan.Question.All(question.Product) {
		if v.Typed == "" {
			ids = append(ids, v.Name)
		} else if v.Name == ids[0] {
			ids[0] = "" // the question names it
		}
	}
	for _, e := range slices.Backward(t.earlier) {
		isListed := func(id string) bool { return slices.Contains(e.Candidates, id) }
		if e.Private && slices.ContainsFunc(ids, isListed) {
			return e.Candidates
		}
	}
	return nil
}

func (t *turn) earlierQuestions() []string {
	return tools.Convert(t.earlier, func(e store.Turn) string { return e.Question })
}
