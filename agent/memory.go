package agent

import (
	"context"
	"fmt"
	"slices"

	"prodsec/store"
	"prodsec/tools/mention"
)

// These bound what a conversation can add to a prompt, at about 2 KB.
const (
	turnsKept    = 6
	questionKept = 250
)

// loadEarlier reads the conversation's last turns, less other people's private ones.
func (t *turn) loadEarlier(ctx context.Context) error {
	if t.Conversation == "" {
		return nil
	}
	return t.agent.db.Read(ctx, func(tx *store.Tx) (err error) {
		t.earlier, err = tx.Turns(t.Conversation, tx.Now.Add(-store.ConversationLifetime), turnsKept)
		t.earlier = slices.DeleteFunc(t.earlier, func(e store.Turn) bool { return e.Private && !e.Asker.Is(t.asker.Person) })
		return err
	})
}

func (t *turn) remember(ctx context.Context) error {
	if t.Conversation == "" {
		return nil
	}
	m := t.memory
	m.Asker, m.Question, m.Private = t.asker.Person, fmt.Sprintf("%.*s", questionKept, t.Text), t.answer.Restricted()
	for _, call := range t.answer.Calls {
		if id := call.Product(); id != "" {
			m.Tool = call.Tool
			if !slices.Contains(m.Products, id) && len(m.Products) < maxSteps {
				m.Products = append(m.Products, id)
			}
		}
	}
	return t.agent.db.Write(ctx, func(tx *store.Tx) error { return tx.AddTurn(t.Conversation, t.ID, m) })
}

// recall finds the products that a question points back to, with "it", "the other one" or "the second".
func (t *turn) recall(tokens []token) (subjects []subject) {
	has := func(word string) bool {
		return slices.ContainsFunc(tokens, func(tok token) bool { return tok.word == word })
	}
	var latest, others, offered []string
	for _, e := range slices.Backward(t.earlier) {
		if latest == nil {
			latest = e.Products
		}
		if offered == nil && len(e.Candidates)+len(e.Products) > 1 {
			offered = slices.Concat(e.Candidates, e.Products)
		}
		if unused := slices.DeleteFunc(slices.Concat(e.Candidates, e.Products), func(id string) bool { return slices.Contains(latest, id) }); len(others) == 0 {
			others = unused
		}
	}
	var ids []string
	switch ordinal := slices.IndexFunc([]string{"first", "second", "third"}, has); {
	case has("other") && len(others) == 1:
		ids = others
	case has("other"):
	case ordinal >= 0 && ordinal < len(offered) && len(tokens) < 6:
		ids = offered[ordinal : ordinal+1]
	case hasAny(tokens, pronouns), anyBegins(elliptic, tokens):
		ids = latest
	}
	for _, id := range ids {
		subjects = append(subjects, subject{Mention: mention.Mention{Kind: mention.OfProduct, Ref: id}})
	}
	return subjects
}

// lastTool is the tool that a follow-up such as "and Billing?" asks for again, if this is one.
func (t *turn) lastTool(tokens []token) string {
	if len(t.earlier) == 0 {
		return ""
	}
	last := t.earlier[len(t.earlier)-1]
	if answersBack := len(last.Products) == 0; (answersBack || anyBegins(elliptic, tokens)) && t.catalog.subjectOf[last.Tool] != "" {
		return last.Tool
	}
	return ""
}
