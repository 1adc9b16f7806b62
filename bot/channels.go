package bot

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/slack-go/slack"
)

// channelID returns the id of a #name. It returns an id unchanged.
func (d *directory) channelID(ctx context.Context, channel string) (string, error) {
	if !strings.HasPrefix(channel, "#") {
		return channel, nil
	}
	ids, err := d.channels.getOrFetch("", anyTime, func() (map[string]string, error) { return d.listChannels(ctx) })
	if err != nil {
		return "", err
	}
	if ids[channel] == "" {
		return "", slack.SlackErrorResponse{Err: "channel_not_found"}
	}
	return ids[channel], nil
}

// listChannels returns the ids of the channels that the bot can see, by #name.
func (d *directory) listChannels(ctx context.Context) (map[string]string, error) {
	ids := map[string]string{}
	err := forEachPage(ctx, func(cursor string) (string, error) {
		page, next, err := d.api.GetConversationsContext(ctx, &slack.GetConversationsParameters{
			Types:           []string{"public_channel", "private_channel"},
			ExcludeArchived: true,
			Limit:           1000,
			Cursor:          cursor,
		})
		if err != nil {
			return "", err
		}
		for _, channel := range page {
			ids["#"+channel.Name] = channel.ID
		}
		return next, nil
	})
	if err != nil {
		return nil, err
	}
	return ids, nil
}

// A memberList is who was in a channel, and the number of members that Slack gave at that time.
type memberList struct {
	ids   []string
	count int
}

// channelMembers caches a list only if it takes more than one call to read. The cached list is stale once someone
// joins. We learn of that from an event or, if the app has not subscribed to the event, from the number of members.
func (d *directory) channelMembers(ctx context.Context, channel *slack.Channel) ([]string, error) {
	lastChange := d.changes.lastChange(ctx, channel.ID)
	if list, ok := d.members.get(channel.ID, lastChange); ok && list.count == channel.NumMembers {
		return list.ids, nil
	}

	began := time.Now()
	var ids []string
	pages := 0
	err := forEachPage(ctx, func(cursor string) (string, error) {
		query := &slack.GetUsersInConversationParameters{ChannelID: channel.ID, Limit: 999, Cursor: cursor}
		page, next, err := d.api.GetUsersInConversationContext(ctx, query)
		if err != nil {
			return "", err
		}
		ids = append(ids, page...)
		pages++
		return next, nil
	})
	if err != nil {
		return nil, fmt.Errorf("list the channel's members: %w", err)
	}

	if pages > 1 {
		d.members.put(channel.ID, memberList{ids: ids, count: channel.NumMembers}, began)
	}
	return ids, nil
}
