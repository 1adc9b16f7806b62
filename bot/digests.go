package bot

import (
	"context"
	"errors"
	"time"

	"prodsec/bot/digest"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/report"
)

func digestPost(issue digest.Issue) post {
	return post{To: address{Channel: issue.Channel, Single: true}, Cards: []card.Card{issue.Card}, Queued: time.Now(), Baseline: &issue.Baseline}
}

// Announce queues a digest. A second with the same id is dropped.
func (b *Bot) Announce(ctx context.Context, issue digest.Issue) error {
	_, err := posts.Put(ctx, b.DB, issue.ID, digestPost(issue))
	return err
}

// AnnounceNow is [Bot.Announce] for a program that runs no workers. It waits out a rate limit.
func (b *Bot) AnnounceNow(ctx context.Context, issue digest.Issue) error {
	for waits := 0; ; waits++ {
		err := b.outbox.deliver(ctx, store.Job[post]{ID: issue.ID, Try: 1, Payload: digestPost(issue)})
		later, putOff := errors.AsType[store.Later](err)
		if !putOff || waits == 5 || tools.Sleep(ctx, time.Duration(later)) != nil {
			return err
		}
	}
}

// ChannelID resolves a #name, and returns an id as it is. It is empty if the bot can see no such channel.
func (b *Bot) ChannelID(ctx context.Context, channel string) (string, error) {
	id, err := b.directory.channelID(ctx, channel)
	if refused(err) {
		return "", nil
	}
	return id, orLater(err)
}

// digestErrand makes the write that turns a channel's digest on or off.
func (b *Bot) digestErrand(ctx context.Context, channelID string, on bool) (errand, error) {
	channel, err := b.directory.checkInternal(ctx, channelID)
	if _, passing := retryAfter(err); passing {
		return errand{}, err
	}
	if err != nil && on {
		return errand{}, b.Gate.Deny(ctx, "set_digest", cannotPost(err))
	}
	if on && !channel.IsMember {
		return errand{}, b.Gate.Deny(ctx, "set_digest", tools.Refuse(tools.Conflict, "Invite me to this channel first, so that I can post in it."))
	}
	request := report.DigestRequest{Channel: channelID, ChannelName: channel.Name, On: on}
	return errand{Intent: card.Intent{Calls: []card.Request{card.NewRequest("set_digest", request)}}}, nil
}
