package store

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"prodsec/rules"
)

// A Turn is what is remembered of one question. It holds no tool's result, so it
// can neither go stale nor carry restricted data into a later answer.
type Turn struct {
	Asker    rules.Person `json:"asker"`
	Question string       `json:"question"`
	// Private hides the turn from everyone else in the conversation.
	Private bool `json:"private,omitempty"`
	// Tool is the last tool that answered, and Products are the ids that the answer was about.
	Tool     string   `json:"tool,omitempty"`
	Products []string `json:"products,omitempty"`
	// Candidates are the products that were listed, or offered as choices, in their order.
	Candidates []string `json:"candidates,omitempty"`
	// Topic says which of the tool's questions it was, and Values are those of the question that the tool used.
	Topic  string          `json:"topic,omitempty"`
	Values json.RawMessage `json:"values,omitempty"`
}

// A turnRecord is a turn with the other columns of its row.
type turnRecord struct {
	ID           string    `json:"id"`
	Conversation string    `json:"conversation"`
	At           time.Time `json:"at"`
	Turn         Turn      `json:"turn"`
}

// AddTurn appends t to a conversation, unless a turn has had this id. Like [DB.Audit], it does not wait for a write.
func (db *DB) AddTurn(ctx context.Context, conversation, id string, t Turn) error {
	r := turnRecord{ID: id, Conversation: conversation, At: db.Now(), Turn: t}
	return db.record(ctx, batch{Turns: []turnRecord{r}})
}

func (tx *Tx) addTurn(r turnRecord) error {
	const insert = `
		INSERT INTO turns (id, conversation, seq, at, content)
		VALUES ($1, $2, (SELECT coalesce(max(seq), 0) + 1 FROM turns WHERE conversation = $2), $3, $4)
		ON CONFLICT DO NOTHING`
	if err := tx.exec(insert, r.ID, r.Conversation, at(r.At), asJSON(&r.Turn)); err != nil {
		return fmt.Errorf("add turn: %w", err)
	}
	return nil
}

// Turns returns up to limit of a conversation's last turns from the given time on, oldest first.
func (db *DB) Turns(ctx context.Context, conversation string, since time.Time, limit int) ([]Turn, error) {
	turns, err := ReadValue(ctx, db, func(tx *Tx) ([]Turn, error) { return tx.turns(conversation, since, limit) })
	if err != nil {
		return nil, fmt.Errorf("load turns: %w", err)
	}
	return turns, nil
}

// turns must be the transaction's first step. It reads the pending turns before its snapshot is taken, so that one
// which is folded meanwhile is not missed.
func (tx *Tx) turns(conversation string, since time.Time, limit int) ([]Turn, error) {
	pending, err := tx.pendingTurns(conversation, limit)
	if err != nil {
		return nil, err
	}
	const query = `SELECT content FROM turns WHERE conversation = $1 AND at >= $2 ORDER BY seq DESC LIMIT $3`
	turns, err := queryJSONColumn[Turn](tx, query, conversation, at(since), limit)
	if err != nil {
		return nil, err
	}
	slices.Reverse(turns)

	seen := map[string]bool{}
	for _, r := range pending {
		isFolded, err := queryValue[bool](tx, `SELECT EXISTS (SELECT 1 FROM turns WHERE id = $1)`, r.ID)
		if err != nil {
			return nil, err
		}
		if !isFolded && !seen[r.ID] && !r.At.Before(since) {
			turns = append(turns, r.Turn)
		}
		seen[r.ID] = true
	}
	return turns[max(0, len(turns)-limit):], nil
}

// pendingTurns returns a conversation's turns in the last so many pending batches that have one, oldest first.
func (tx *Tx) pendingTurns(conversation string, limit int) ([]turnRecord, error) {
	const query = `SELECT content FROM pending_records WHERE conversations LIKE $1 ORDER BY number DESC LIMIT $2`
	var batches []batch
	err := tx.readPending(func(pending *Tx) (err error) {
		batches, err = queryJSONColumn[batch](pending, query, "%"+hashOf(conversation)+"%", limit)
		return err
	})
	if err != nil {
		return nil, err
	}

	var turns []turnRecord
	for _, b := range slices.Backward(batches) {
		turns = append(turns, b.Turns...)
	}
	return slices.DeleteFunc(turns, func(r turnRecord) bool { return r.Conversation != conversation }), nil
}

// conversationKeys is the text in which [Tx.pendingTurns] looks for a conversation.
func conversationKeys(turns []turnRecord) string {
	keys := make([]string, len(turns))
	for i, r := range turns {
		keys[i] = hashOf(r.Conversation)
	}
	return strings.Join(keys, " ")
}
