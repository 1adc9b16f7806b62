package store

import (
	"encoding/json"
	"fmt"
	"slices"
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

// AddTurn appends t to a conversation, unless a turn has had this id.
func (tx *Tx) AddTurn(conversation, id string, t Turn) error {
	const insert = `
		INSERT INTO turns (id, conversation, seq, at, content)
		VALUES ($1, $2, (SELECT coalesce(max(seq), 0) + 1 FROM turns WHERE conversation = $2), $3, $4)
		ON CONFLICT DO NOTHING`
	if err := tx.exec(insert, id, conversation, at(tx.Now), asJSON(&t)); err != nil {
		return fmt.Errorf("add turn: %w", err)
	}
	return nil
}

// Turns returns up to limit of a conversation's last turns from the given time on, oldest first.
func (tx *Tx) Turns(conversation string, since time.Time, limit int) ([]Turn, error) {
	const query = `SELECT content FROM turns WHERE conversation = $1 AND at >= $2 ORDER BY seq DESC LIMIT $3`
	turns, err := queryJSONColumn[Turn](tx, query, conversation, at(since), limit)
	if err != nil {
		return nil, fmt.Errorf("load turns: %w", err)
	}
	slices.Reverse(turns)
	return turns, nil
}
