package bot

import (
	"context"
	"errors"
	"strings"

	"github.com/slack-go/slack"
)

var errShared = errors.New("the channel is shared with another organisation")

// checkInternal returns nil only if Slack says, now, that no other organisation can read the channel.
func (d *directory) checkInternal(ctx context.Context, channelID string) error {
	_, err := d.channel(ctx, channelID)
	return err
}

// channel describes a channel as far as it can, and fails as [directory.checkInternal] does.
func (d *directory) channel(ctx context.Context, id string) (slack.Channel, error) {
	channel, err := d.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: id})
	if err != nil {
		return slack.Channel{}, err
	}
	if channel.IsExtShared || channel.IsPendingExtShared {
		return *channel, errShared
	}
	return *channel, nil
}

// channelID resolves a #name, and returns an id as it is.
func (d *directory) channelID(ctx context.Context, channel string) (string, error) {
	if !strings.HasPrefix(channel, "#") {
		return channel, nil
	}
	ids, err := d.channels.get("", recent, func() (map[string]string, error) { return d.listChannels(ctx) })
	if err == nil && ids[channel] == "" {
		err = slack.SlackErrorResponse{Err: "channel_not_found"}
	}
	return ids[channel], err
}

func (d *directory) listChannels(ctx context.Context) (map[string]string, error) {
	ids := map[string]string{}
	query := &slack.GetConversationsParameters{Types: []string{"public_channel", "private_channel"}, ExcludeArchived: true, Limit: 1000}
	for {
		page, next, err := d.api.GetConversationsContext(ctx, query)
		if wait, passing := retryAfter(err); passing && query.Cursor != "" && sleep(ctx, wait) == nil {
			continue // starting over would meet the same limit again
		}
		for _, c := range page {
			ids["#"+c.Name] = c.ID
		}
		if query.Cursor = next; err != nil || next == "" {
			return ids, err
		}
	}
}
