package store

import "fmt"

// NoteSlackChange tells every replica that what it has cached under id is out of date.
func (tx *Tx) NoteSlackChange(id string) error {
	const upsert = `
		INSERT INTO slack_changes (id, seq) VALUES ($1, (SELECT coalesce(max(seq), 0) + 1 FROM slack_changes))
		ON CONFLICT (id) DO UPDATE SET seq = excluded.seq`
	if err := tx.exec(upsert, id); err != nil {
		return fmt.Errorf("note a change in Slack: %w", err)
	}
	return nil
}

// SlackChanges returns the ids of the changes that come after a number, and the number to pass next time.
// After an error, that is the given number.
func (tx *Tx) SlackChanges(after int64) (ids []string, last int64, err error) {
	const query = `SELECT id, seq FROM slack_changes WHERE seq > $1 ORDER BY seq`
	var id string
	last = after
	if err := tx.each(query, list(after), list(&id, &last), func() { ids = append(ids, id) }); err != nil {
		return nil, after, fmt.Errorf("load changes in Slack: %w", err)
	}
	return ids, last, nil
}
