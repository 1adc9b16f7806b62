package bot

// This file turns a message in a conversation's thread into a comment.

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/comment"
)

// conversationAt returns the id of the conversation that an address's thread belongs to, or "".
func (b *Bot) conversationAt(ctx context.Context, to address) (string, error) {
	if to.ThreadTS == "" {
		return "", nil
	}
	threads, err := store.ReadValue(ctx, b.DB, func(tx *store.Tx) ([]store.CommentThread, error) {
		return tx.ThreadsAt(to.Channel, to.ThreadTS)
	})
	if err != nil || len(threads) == 0 {
		return "", err
	}
	if i := slices.IndexFunc(threads, func(t store.CommentThread) bool { return t.TS != "" }); i >= 0 {
		return threads[i].Conversation, nil
	}

	// A post to this person has not been confirmed. Its mark shows whether it began this thread.
	posted, err := b.outbox.findMarks(ctx, to, time.Unix(0, 0))
	if err != nil {
		return "", err
	}
	for _, thread := range threads {
		if posted[thread.Mark] == to.ThreadTS {
			return thread.Conversation, nil
		}
	}
	return "", nil
}

// takeReply adds a message to a conversation. It answers only if the turn has changed, or there is more to do.
func (b *Bot) takeReply(ctx context.Context, job store.Job[question], conversationID string) (reply, error) {
	q := job.Payload
	ctx, err := b.directory.identify(ctx, q.Reply.Asker, fresh)
	if err != nil {
		return reply{}, err
	}
	comments, err := store.ReadValue(ctx, b.DB, func(tx *store.Tx) ([]store.Comment, error) {
		return tx.ConversationWith(conversationID)
	})
	if err != nil {
		return reply{}, err
	}
	text, err := b.commentText(ctx, q)
	if err != nil || text == "" {
		return reply{}, err
	}

	intent := card.Intent{Calls: []card.Request{comment.Reply(comments[0], text)}}
	call, err := b.write(ctx, writeJob{Intent: intent, Once: job.ID})
	if err != nil {
		return reply{}, err
	}
	if call.Refusal != nil {
		return privateReply(card.Notice(card.Warning, "I did not pass that on. "+call.Refusal.Message)), nil
	}
	sent, err := tools.Value[comment.Sent](call)
	if err != nil {
		return reply{}, err
	}

	cards, err := b.offerUploads(ctx, q, sent.ProductID)
	if err != nil {
		return reply{}, err
	}
	if sent.Comment.Kind != store.CommentRemark {
		cards = slices.Insert(cards, 0, call.Card(b.layout))
	}
	return privateReply(cards...), nil
}

// commentText returns a message's text with names in place of users' ids, and then a line for each of its files.
func (b *Bot) commentText(ctx context.Context, q question) (string, error) {
	mentioned, err := b.mentionedMembers(ctx, q)
	if err != nil {
		return "", err
	}
	text := q.Text
	for _, person := range mentioned {
		text = strings.ReplaceAll(text, person.SlackID, "@"+person.Label())
	}
	for _, item := range fileItems(q) {
		text += "\n" + fileLine(item)
	}
	return strings.TrimSpace(text), nil
}

func fileLine(item evidenceItem) string {
	name := cmp.Or(item.fileName, "a file")
	if item.uploadID == "" {
		return name + ": " + item.request.URL
	}
	return "(Attached " + name + ", which can be opened once it is submitted as evidence.)"
}

// offerUploads offers to keep a reply's files as evidence, since the other party cannot open what is in this thread.
func (b *Bot) offerUploads(ctx context.Context, q question, productID string) ([]card.Card, error) {
	uploads := slices.DeleteFunc(fileItems(q), func(item evidenceItem) bool { return item.uploadID == "" })
	if len(uploads) == 0 {
		return nil, nil
	}
	q.Text = productID + " " + q.Text
	offers, err := b.offerItems(ctx, q, uploads)
	if err != nil {
		return nil, err
	}
	const text = "I passed on your words and the name of each file, but no file. " +
		"To share one, submit it as evidence below, or reply with a link to it."
	return slices.Insert(offers, 0, card.Notice(card.Warning, text)), nil
}
