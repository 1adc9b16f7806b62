package agent

import (
	"context"
	"fmt"
	"slices"

	"prodsec/agent/route"
	"prodsec/store"
	"prodsec/tools"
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
	return t.agent.db.Read(ctx, func(tx *store.Tx) error {
		turns, err := tx.Turns(t.Conversation, tx.Now.Add(-store.ConversationLifetime), maxEarlierTurns)
		if err != nil {
			return err
		}
		t.earlier = slices.DeleteFunc(turns, isHidden)
		return nil
	})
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

	err := t.agent.db.Write(ctx, func(tx *store.Tx) error { return tx.AddTurn(t.Conversation, t.ID, m) })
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

func (t *turn) earlierQuestions() []string {
	return tools.Convert(t.earlier, func(e store.Turn) string { return e.Question })
}
