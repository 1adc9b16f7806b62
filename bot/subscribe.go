package bot

import (
	"context"
	"errors"

	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
)

// switchPosts makes the write that turns a scheduled post on or off in the channel of a question.
// Turning it off also works in a channel where the bot would not post.
func (b *Bot) switchPosts(
	ctx context.Context, job store.Job[question], on bool, requestFor func(channelName string) card.Request,
) (reply, error) {
	name, err := b.directory.checkCanPost(ctx, job.Payload.Reply.Channel)
	refusal, isRefused := errors.AsType[*tools.Refusal](err)
	if err != nil && !isRefused {
		return reply{}, err
	}
	request := requestFor(name)
	if on && isRefused {
		return reply{}, b.Gate.Deny(ctx, request.Tool, refusal)
	}

	call, err := b.write(ctx, writeJob{Intent: card.Intent{Calls: []card.Request{request}}, Once: job.ID})
	if err != nil {
		return reply{}, err
	}
	return publicReply(call.Card(b.layout)), nil
}

// checkCanPost returns a refusal unless the bot is in the channel, and only full members read it. Any other error
// may pass. If Slack has described the channel, its name is returned even with a refusal.
func (d *directory) checkCanPost(ctx context.Context, channelID string) (name string, err error) {
	channel, err := d.checkInternal(ctx, channelID)
	switch {
	case isExposed(err) || slackRefused(err):
		return channel.Name, cannotPost(err)
	case err != nil:
		return "", err
	case !channel.IsMember:
		return channel.Name, tools.Refuse(tools.Conflict, "Invite me to this channel first, so that I can post in it.")
	default:
		return channel.Name, nil
	}
}
