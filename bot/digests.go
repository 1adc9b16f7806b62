package bot

// This file has all that the door knows about the report subject.

import (
	"context"
	"strings"
	"time"

	"prodsec/bot/digest"
	"prodsec/rules"
	"prodsec/rules/lazyregexp"
	"prodsec/store"
	"prodsec/tools/card"
	"prodsec/tools/report"
)

// Announce queues a digest. A second digest with the same id is dropped.
func (b *Bot) Announce(ctx context.Context, message digest.Message) error {
	_, err := posts.Put(ctx, b.DB, message.ID, digestPost(message))
	return err
}

// AnnounceNow is [Bot.Announce] for a program that runs no workers. It posts at once, and waits out a rate limit.
func (b *Bot) AnnounceNow(ctx context.Context, message digest.Message) error {
	whilePostponed := retryPolicy{waitFor: postponedFor, maxRetries: 5}
	return whilePostponed.do(ctx, func() error {
		return b.outbox.deliver(ctx, store.Job[post]{ID: message.ID, Try: 1, Payload: digestPost(message)})
	})
}

func digestPost(message digest.Message) post {
	return post{
		To:       address{Channel: message.Channel, Single: true},
		Cards:    []card.Card{message.Card},
		Queued:   time.Now(),
		Baseline: &message.Baseline,
	}
}

// ChannelID returns the id of a #name, or "" if the bot can see no such channel. It returns an id unchanged.
func (b *Bot) ChannelID(ctx context.Context, channel string) (string, error) {
	id, err := b.directory.channelID(ctx, channel)
	if slackRefused(err) {
		return "", nil
	}
	if err != nil {
		return "", postponeIfTemporary(err)
	}
	return id, nil
}

// A digestSwitch asks to turn a channel's digest on or off.
type digestSwitch struct {
	on    bool
	label string
}

var digestOfLabel = lazyregexp.New(`(?i)^\s*digest\s+on\s+(?:for\s+)?(.*=.*?)\s*$`)

// parseDigestSwitch reads "digest on", "digest on NAME=VALUE" and "digest off".
func parseDigestSwitch(text string) (digestSwitch, bool) {
	if match := digestOfLabel.FindStringSubmatch(text); match != nil {
		return digestSwitch{on: true, label: strings.Trim(match[1], "\"“”`")}, true
	}
	switch rules.Fold(text) {
	case "digest on":
		return digestSwitch{on: true}, true
	case "digest off":
		return digestSwitch{}, true
	default:
		return digestSwitch{}, false
	}
}

// switchDigest turns the digest on or off in the channel of a question.
func (b *Bot) switchDigest(ctx context.Context, job store.Job[question], to digestSwitch) (reply, error) {
	channelID := job.Payload.Reply.Channel
	return b.switchPosts(ctx, job, to.on, func(channelName string) card.Request {
		request := report.DigestRequest{Channel: channelID, ChannelName: channelName, On: to.on, Label: to.label}
		return card.NewRequest("set_digest", request)
	})
}
