package agent

import (
	"context"
	"fmt"
	"slices"

	"prodsec/store"
	"prodsec/tools/mention"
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

// remember stores the question, and the tool and the products of its answer, for follow-ups.
func (t *turn) remember(ctx context.Context) error {
	if t.Conversation == "" {
		return nil
	}
	m := t.memory
	m.Asker = t.asker.Person
	m.Question = fmt.Sprintf("%.*s", maxRememberedQuestion, t.Text)
	m.Private = t.answer.Restricted()
	for _, call := range t.answer.Calls {
		id := call.Product()
		if id == "" {
			continue
		}
		m.Tool = call.Tool
		if !slices.Contains(m.Products, id) && len(m.Products) < maxSteps {
			m.Products = append(m.Products, id)
		}
	}
	return t.agent.db.Write(ctx, func(tx *store.Tx) error { return tx.AddTurn(t.Conversation, t.ID, m) })
}

// recall finds the products that a question points back to, with "it", "the other one" or "the second".
func (t *turn) recall(tokens []token) []subject {
	has := func(word string) bool {
		return slices.ContainsFunc(tokens, func(tok token) bool { return tok.word == word })
	}
	earlier := earlierProductsOf(t.earlier)
	ordinal := slices.IndexFunc([]string{"first", "second", "third"}, has)

	var ids []string
	switch {
	case has("other"):
		if len(earlier.others) == 1 {
			ids = earlier.others
		}
	case ordinal >= 0 && ordinal < len(earlier.listed) && len(tokens) < 6:
		ids = earlier.listed[ordinal : ordinal+1]
	case hasAny(tokens, pronouns), anyBegins(elliptic, tokens):
		ids = earlier.latest
	}

	var subjects []subject
	for _, id := range ids {
		subjects = append(subjects, subject{Mention: mention.Mention{Kind: mention.OfProduct, Ref: id}})
	}
	return subjects
}

// earlierProducts holds the ids that a follow-up can point to.
type earlierProducts struct {
	// latest are the products of the last answer that had any.
	latest []string
	// others come from the last turn that had products besides those.
	others []string
	// listed come from the last turn that showed or offered several.
	listed []string
}

func earlierProductsOf(turns []store.Turn) earlierProducts {
	var found earlierProducts
	isLatest := func(id string) bool { return slices.Contains(found.latest, id) }
	for _, e := range slices.Backward(turns) {
		ids := slices.Concat(e.Candidates, e.Products)
		if found.latest == nil {
			found.latest = e.Products
		}
		if found.listed == nil && len(ids) > 1 {
			found.listed = slices.Clone(ids)
		}
		if len(found.others) == 0 {
			found.others = slices.DeleteFunc(ids, isLatest)
		}
	}
	return found
}

// lastTool returns the tool that a follow-up such as "and Billing?" asks for again, or "" if this is no follow-up.
func (t *turn) lastTool(tokens []token) string {
	if len(t.earlier) == 0 {
		return ""
	}
	last := t.earlier[len(t.earlier)-1]
	answersDoubt := len(last.Products) == 0
	isFollowUp := answersDoubt || anyBegins(elliptic, tokens)
	if isFollowUp && t.catalog.needsSubject(last.Tool) {
		return last.Tool
	}
	return ""
}
