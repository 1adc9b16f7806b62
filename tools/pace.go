package tools

// This file keeps a pipeline's uploads from flooding people with messages.

import (
	"slices"
	"time"

	"prodsec/rules"
	"prodsec/store"
)

// messagesPerDay is how many messages a product's pipeline can cause on one topic. Later notices wait, and go together.
const messagesPerDay = 2

// writePaced is [activeCall.write]. If the caller is a pipeline, it then puts off the notices that are over the limit.
func (a *activeCall) writePaced(tx *store.Tx) error {
	productID := a.Caller.Pipeline
	if productID == "" {
		return a.write(tx)
	}
	revision, err := tx.Revision(productID)
	if err != nil {
		return err
	}
	if err := a.write(tx); err != nil {
		return err
	}

	topics, err := tx.LabelNotices(productID, revision)
	if err != nil {
		return err
	}
	for _, topic := range topics {
		when, err := nextMessageTime(tx, topic)
		if err != nil {
			return err
		}
		if err := tx.ScheduleNotices(topic, when); err != nil {
			return err
		}
	}
	return nil
}

// nextMessageTime returns when there may be another message on a topic. The reviewers' count begins again when
// a person acts on the product, so that the release after an approval is announced at once.
func nextMessageTime(tx *store.Tx, topic store.NoticeTopic) (time.Time, error) {
	sent, err := tx.BatchesOn(topic, tx.Now.Add(-rules.Day))
	if err != nil || len(sent) < messagesPerDay {
		return tx.Now, err
	}
	oldest := sent[messagesPerDay-1]
	if topic.Party == rules.Security {
		actors, err := tx.ActorsSince(topic.ProductID, oldest.Revision)
		if err != nil || slices.ContainsFunc(actors, IsHuman) {
			return tx.Now, err
		}
	}
	return oldest.At.Add(rules.Day), nil
}
