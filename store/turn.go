package store

import (
	"slices"
	"time"

	"prodsec/rules"
)

// A Turn is what is remembered of one question. It holds no tool's result, so it
// can neither go stale nor carry restricted data into a later answer.
type Turn struct {
	Asker    rules.Person `json:"asker"`
	Question string       `json:"question"`
	// Private keeps the turn from anyone else in the conversation.
	Private bool `json:"private,omitempty"`
	// Tool is the last that answered, and Products are the ids that the answer was about.
	Tool     string   `json:"tool,omitempty"`
	Products []string `json:"products,omitempty"`
	// Candidates are the products that were offered in a question back.
	Candidates []string `json:"candidates,omitempty"`
}

// AddTurn appends t to a conversation, unless a turn has had this id.
func (tx *Tx) AddTurn(conversation, id string, t Turn) error {
	return wrap("add turn", tx.exec(`INSERT INTO turns (id, conversation, seq, at, content)
		VALUES ($1, $2, (SELECT coalesce(max(seq), 0) + 1 FROM turns WHERE conversation = $2), $3, $4) ON CONFLICT DO NOTHING`,
		id, conversation, at(tx.Now), asJSON(&t)))
}

// Turns returns a conversation's last turns from the given time on, oldest first.
func (tx *Tx) Turns(conversation string, since time.Time, most int) (turns []Turn, err error) {
	var t Turn
	err = tx.each(`SELECT content FROM turns WHERE conversation = $1 AND at >= $2 ORDER BY seq DESC LIMIT $3`,
		list(conversation, at(since), most), list(asJSON(&t)), func() { turns = append(turns, t) })
	slices.Reverse(turns)
	return turns, wrap("load turns", err)
}
