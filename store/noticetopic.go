package store

import (
	"fmt"
	"time"

	"prodsec/rules"
)

// A NoticeTopic is what several notices of one product have in common.
// Its name is the kind of task for reviewers, and the history's action for owners.
type NoticeTopic struct {
	ProductID string
	Party     rules.Party
	Name      string
}

// LabelNotices gives a topic to a product's unsent notices that are of a later revision, and returns those topics.
func (tx *Tx) LabelNotices(productID string, revision int) ([]NoticeTopic, error) {
	const (
		isNew  = `batch = '' AND product_id = $1 AND revision > $2`
		update = `
			UPDATE notices SET topic = coalesce(
				nullif(task_kind, ''),
				(SELECT h.action FROM history h WHERE h.product_id = $1 AND h.revision = notices.revision),
				'')
			WHERE ` + isNew
		query = `SELECT DISTINCT product_id, party, topic FROM notices WHERE ` + isNew
	)
	if err := tx.exec(update, productID, revision); err != nil {
		return nil, fmt.Errorf("label notices: %w", err)
	}
	columns := func(t *NoticeTopic) []any { return list(&t.ProductID, &t.Party, &t.Name) }
	topics, err := queryRows(tx, columns, query, productID, revision)
	if err != nil {
		return nil, fmt.Errorf("list the topics of notices: %w", err)
	}
	return topics, nil
}

// A SentBatch has the time and the revision of a batch's last notice on a topic.
type SentBatch struct {
	At       time.Time
	Revision int
}

// BatchesOn lists the batches that have had a notice on the topic after a time, newest first.
func (tx *Tx) BatchesOn(t NoticeTopic, after time.Time) ([]SentBatch, error) {
	const query = `
		SELECT max(at), max(revision) FROM notices
		WHERE product_id = $1 AND party = $2 AND topic = $3 AND at > $4 AND batch <> ''
		GROUP BY batch
		ORDER BY max(revision) DESC`
	columns := func(b *SentBatch) []any { return list(millis{&b.At}, &b.Revision) }
	batches, err := queryRows(tx, columns, query, t.ProductID, t.Party, t.Name, at(after))
	if err != nil {
		return nil, fmt.Errorf("list sent notices: %w", err)
	}
	return batches, nil
}

// ScheduleNotices sets when the topic's newest notices, and those that were put off before, may join a batch.
func (tx *Tx) ScheduleNotices(t NoticeTopic, when time.Time) error {
	const update = `
		UPDATE notices SET at = $5
		WHERE product_id = $1 AND party = $2 AND topic = $3 AND at >= $4 AND at <> $5 AND batch = ''`
	if err := tx.exec(update, t.ProductID, t.Party, t.Name, at(tx.Now), at(when)); err != nil {
		return fmt.Errorf("schedule notices: %w", err)
	}
	return nil
}
