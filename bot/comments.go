package bot

// This file passes comments on. Each person gets one direct message for a conversation, and the rest in its thread.

import (
	"context"
	"errors"
	"slices"
	"time"

	"prodsec/bot/blockkit"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/comment"
)

// A commentPost is one comment on its way to one person. It is stored as a job, so its JSON must not change.
// It holds no text: that is read as the recipient when it is posted.
type commentPost struct {
	comment.Ref
	Conversation string `json:"conversation"`
	UserID       string `json:"user_id"`
	// Queued is read from the real clock, because it is compared with Slack's.
	Queued time.Time `json:"queued"`
}

const commentPosts = store.Queue[commentPost]("comment_post")

// commentWorkers each take one job at a time, so that a thread's first message is there for the next.
func (b *Bot) commentWorkers() []worker {
	return []worker{
		store.Worker[comment.Ref]{
			Queue:       comment.Deliveries,
			Concurrency: 1,
			MaxTries:    deliveryTries,
			Handle:      b.splitComment,
		},
		store.Worker[commentPost]{Queue: commentPosts, Concurrency: 1, MaxTries: deliveryTries, Handle: b.postComment},
	}
}

// splitComment queues a post for each person who is to be told of a comment.
func (b *Bot) splitComment(ctx context.Context, job store.Job[comment.Ref]) error {
	asSystem := tools.WithCaller(ctx, tools.System("notices"))
	audience, err := tools.Value[comment.Audience](b.Gate.Call(asSystem, comment.AudienceRequest(job.Payload)))
	if err != nil {
		return err
	}
	readers, err := b.readersOf(ctx, audience, job.Payload.Reminder)
	if err != nil {
		return err
	}

	return b.DB.Write(ctx, func(tx *store.Tx) error {
		for _, reader := range readers {
			post := commentPost{
				Ref:          job.Payload,
				Conversation: audience.Comment.Conversation,
				UserID:       reader.SlackID,
				Queued:       time.Now(),
			}
			if _, err := commentPosts.Add(tx, job.ID+":"+reader.SlackID, post); err != nil {
				return err
			}
		}
		return nil
	})
}

// readersOf returns the owners and the reviewers who are told of a comment. Its author is told only of a
// conversation's first, which gives them a thread for the answer, and of a reminder.
func (b *Bot) readersOf(ctx context.Context, a comment.Audience, isReminder bool) ([]tools.Caller, error) {
	owners, err := b.reachable(ctx, a.Owners, rules.Team)
	if err != nil {
		return nil, err
	}
	reviewers, err := b.reviewersOf(ctx, a)
	if err != nil {
		return nil, err
	}
	readers := slices.Concat(owners, reviewers)
	if isReminder || a.Comment.ID == a.Comment.Conversation {
		return readers, nil
	}
	return slices.DeleteFunc(readers, func(reader tools.Caller) bool { return reader.Is(a.Comment.By) }), nil
}

// reviewersOf returns the reviewers who have written in the conversation, or else the assignee, or else all of them.
// Someone who is no longer a reviewer, or who now owns the product, does not count.
func (b *Bot) reviewersOf(ctx context.Context, a comment.Audience) ([]tools.Caller, error) {
	for _, people := range [][]rules.Person{a.Reviewers, a.Assignees} {
		found, err := b.reachable(ctx, people, rules.Security)
		if err != nil {
			return nil, err
		}
		found = slices.DeleteFunc(found, func(c tools.Caller) bool {
			return c.Role < tools.Reviewer || slices.ContainsFunc(a.Owners, c.Is)
		})
		if len(found) > 0 || a.Comment.Party == rules.Security {
			return found, nil
		}
	}
	everyone, err := b.directory.reviewers(ctx, a.Owners)
	if err != nil {
		return nil, postponeIfTemporary(err)
	}
	return b.reachable(ctx, everyone, rules.Security)
}

// reachable identifies those of the people who are full members in Slack.
func (b *Bot) reachable(ctx context.Context, people []rules.Person, party rules.Party) ([]tools.Caller, error) {
	var members []tools.Caller
	for _, person := range people {
		identified, userID, err := b.asRecipient(ctx, person, party)
		if err != nil {
			return nil, err
		}
		if userID != "" {
			members = append(members, tools.CallerFrom(identified))
		}
	}
	return members, nil
}

// postComment reads a comment as its recipient, and posts it at most once. It does not queue a card for the outbox,
// because which card it needs depends on whether the one before has arrived.
func (b *Bot) postComment(ctx context.Context, job store.Job[commentPost]) error {
	ctx, userID, err := b.asRecipient(ctx, rules.Person{SlackID: job.Payload.UserID}, rules.Security)
	if err != nil || userID == "" {
		return err
	}
	err = b.postCommentAs(ctx, job)
	if errors.Is(err, errInDoubt) || slackRefused(err) {
		return permanent(err)
	}
	return postponeIfTemporary(err)
}

func (b *Bot) postCommentAs(ctx context.Context, job store.Job[commentPost]) error {
	p := job.Payload
	to, err := b.outbox.resolve(ctx, address{Asker: p.UserID})
	if err != nil {
		return err
	}
	own := store.CommentThread{Mark: fingerprint(job.ID), Conversation: p.Conversation, Channel: to.Channel}
	to.ThreadTS, err = b.threadFor(ctx, own)
	if err != nil {
		return err
	}
	beginsThread := to.ThreadTS == ""

	call := b.Gate.Call(ctx, comment.MessageRequest(comment.MessageQuery{Ref: p.Ref, InThread: !beginsThread}))
	if call.Refusal != nil && (call.Refusal.Code == tools.Forbidden || call.Refusal.Code == tools.NotFound) {
		return nil
	}
	if call.Refusal != nil {
		return call.Refusal
	}
	posted, err := b.outbox.earlierMarks(ctx, job.Try, p.Queued, to)
	if err != nil {
		return err
	}

	ts, isPosted := posted[own.Mark]
	if !isPosted {
		if beginsThread { // a reply may come before Slack has told us the message's timestamp
			if err := b.saveThread(ctx, own); err != nil {
				return err
			}
		}
		ts, err = b.outbox.postPart(ctx, to, blockkit.Single(call.Card(b.layout)), own.Mark)
		if err != nil {
			return err
		}
	}
	if !beginsThread {
		return nil
	}
	own.TS = ts
	return b.saveThread(ctx, own)
}

// threadFor returns the thread that a post goes in. It returns "" if the post must begin one, or has tried to.
func (b *Bot) threadFor(ctx context.Context, own store.CommentThread) (string, error) {
	threads, err := store.ReadValue(ctx, b.DB, func(tx *store.Tx) ([]store.CommentThread, error) {
		return tx.ThreadsOfConversation(own.Channel, own.Conversation)
	})
	if err != nil {
		return "", err
	}
	if slices.ContainsFunc(threads, func(t store.CommentThread) bool { return t.Mark == own.Mark }) {
		return "", nil
	}
	for _, thread := range threads {
		if thread.TS != "" {
			return thread.TS, nil
		}
	}
	return "", nil
}

func (b *Bot) saveThread(ctx context.Context, thread store.CommentThread) error {
	return b.DB.Write(ctx, func(tx *store.Tx) error { return tx.SaveCommentThread(thread) })
}
