package tools

import (
	"fmt"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools/card"
)

// Messages is the queue of direct messages that tools send. The Slack door delivers them.
const Messages = store.Queue[Message]("direct_message")

// A Message is the card of a read, for one person. The read is made as that person when the message is sent,
// so it holds nothing that they may not see. If the read is refused, nothing is sent.
type Message struct {
	// Key names the occasion. Nobody gets two messages with one key, even if they are listed under two addresses.
	Key  string       `json:"key"`
	To   rules.Person `json:"to"`
	Read card.Request `json:"read"`
	// ToReviewers, in place of To, sends it to each reviewer. Only the Slack door knows who they are.
	ToReviewers bool `json:"to_reviewers,omitempty"`
}

// SendMessages queues a [Message] for each of the owners, once the call has succeeded.
func (c *Context) SendMessages(key string, owners []rules.Person, read card.Request) error {
	for i, owner := range owners {
		message := Message{Key: key, To: owner, Read: read}
		if _, err := Messages.Add(c.Tx, fmt.Sprint(key, ":", i), message); err != nil {
			return err
		}
	}
	return nil
}

// SendToReviewers queues a [Message] for every reviewer, once the call has succeeded.
func (c *Context) SendToReviewers(key string, read card.Request) error {
	_, err := Messages.Add(c.Tx, key+":reviewers", Message{Key: key, Read: read, ToReviewers: true})
	return err
}
