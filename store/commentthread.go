package store

import "fmt"

// A CommentThread is a direct message whose thread belongs to a conversation.
type CommentThread struct {
	// Mark is the one in the message's metadata.
	Mark         string
	Conversation string
	Channel      string
	// TS is empty until the message is known to have been posted.
	TS string
}

// SaveCommentThread inserts t, or else stores its timestamp.
func (tx *Tx) SaveCommentThread(t CommentThread) error {
	const upsert = `
		INSERT INTO comment_threads (mark, conversation, channel, ts) VALUES ($1, $2, $3, $4)
		ON CONFLICT (mark) DO UPDATE SET ts = $4`
	if err := tx.exec(upsert, t.Mark, t.Conversation, t.Channel, t.TS); err != nil {
		return fmt.Errorf("save a thread of %s: %w", t.Conversation, err)
	}
	return nil
}

// ThreadsOfConversation returns a conversation's threads in one channel, oldest first.
func (tx *Tx) ThreadsOfConversation(channel, conversation string) ([]CommentThread, error) {
	return tx.threadsWhere(`channel = $1 AND conversation = $2`, channel, conversation)
}

// ThreadsAt returns the thread with this timestamp, and those of the channel whose timestamp is not known yet.
func (tx *Tx) ThreadsAt(channel, ts string) ([]CommentThread, error) {
	return tx.threadsWhere(`channel = $1 AND ts IN ($2, '')`, channel, ts)
}

func (tx *Tx) threadsWhere(where string, args ...any) ([]CommentThread, error) {
	query := `SELECT mark, conversation, channel, ts FROM comment_threads WHERE ` + where + ` ORDER BY ts`
	columns := func(t *CommentThread) []any { return list(&t.Mark, &t.Conversation, &t.Channel, &t.TS) }
	threads, err := queryRows(tx, columns, query, args...)
	if err != nil {
		return nil, fmt.Errorf("load threads: %w", err)
	}
	return threads, nil
}
