package bot

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/slack-go/slack"

	"prodsec/store"
	"prodsec/tools"
)

// An exposedError says that a channel has, or may have, readers who are not full members.
type exposedError store.Exposure

const (
	errShared         = exposedError(store.SharedChannel)
	errGuest          = exposedError(store.GuestInChannel)
	errUnknownReaders = exposedError(store.UnknownReaders)
)

func (e exposedError) Error() string {
	switch e {
	case errShared:
		return "the channel is shared with another organisation"
	case errGuest:
		return "the channel has a guest in it, and is not under allow_guests_in"
	default:
		return "the channel's members cannot all be looked up"
	}
}

func isExposed(err error) bool { return errors.As(err, new(exposedError)) }

// cannotPost explains an error from [directory.checkInternal] to a person who wanted a post in that channel.
func cannotPost(err error) *tools.Refusal {
	switch {
	case errors.Is(err, errShared):
		return tools.Refuse(tools.Forbidden, "This channel is shared with another organisation, "+
			"so nothing is posted in it.")
	case errors.Is(err, errGuest):
		return tools.Refuse(tools.Forbidden, "This channel has a guest in it, so nothing is posted in it. "+
			"An admin can allow that under allow_guests_in in prodsec.yaml.")
	default:
		return tools.Refuse(tools.Forbidden, "I cannot see who reads this conversation, so I will not post in it. "+
			"In a channel, invite me and try again.")
	}
}

// maxLookups is how many of a channel's members are looked up one by one. Slack allows 100 such calls a minute.
const maxLookups = 50

// checkInternal succeeds only if Slack says that every reader of the channel is a full member, or a guest whom the
// settings allow. If Slack has described the channel, the description is returned even when the check fails.
func (d *directory) checkInternal(ctx context.Context, id string) (slack.Channel, error) {
	query := &slack.GetConversationInfoInput{ChannelID: id, IncludeNumMembers: true}
	channel, err := d.api.GetConversationInfoContext(ctx, query)
	if err != nil {
		return slack.Channel{}, err
	}
	if channel.IsExtShared || channel.IsPendingExtShared {
		return *channel, errShared
	}
	if slices.Contains(d.allowGuestsIn, id) || slices.Contains(d.allowGuestsIn, "#"+channel.Name) {
		return *channel, nil
	}

	err = d.checkNoGuest(ctx, channel)
	if slackRefused(err) {
		return *channel, fmt.Errorf("%w: %w", errUnknownReaders, err)
	}
	return *channel, err
}

// checkNoGuest finds most members in the workspace's user list, and asks Slack about the others.
func (d *directory) checkNoGuest(ctx context.Context, channel *slack.Channel) error {
	list, err := d.everyone(ctx)
	if err != nil {
		return err
	}
	members, err := d.channelMembers(ctx, channel)
	if err != nil {
		return err
	}

	var guests, unlisted []string
	for _, id := range members {
		isGuest, isListed := list.guests[id]
		switch {
		case isGuest:
			guests = append(guests, id)
		case !isListed || d.changedSince(list, id):
			unlisted = append(unlisted, id)
		}
	}
	if err := d.checkEach(ctx, guests); err != nil { // they may have become full members
		return err
	}
	if len(unlisted) <= maxLookups {
		return d.checkEach(ctx, unlisted)
	}

	if channel.IsOrgShared { // a newer list would not have the people of the organisation's other workspaces either
		return errUnknownReaders
	}
	if expired := d.userList.expire(); !expired {
		return errUnknownReaders
	}
	return d.checkNoGuest(ctx, channel)
}

// checkEach looks up the users one by one, and fails at the first guest.
func (d *directory) checkEach(ctx context.Context, userIDs []string) error {
	for _, id := range userIDs {
		user, err := d.user(ctx, id, cached)
		if err != nil {
			return fmt.Errorf("look up user %s: %w", id, err)
		}
		if d.isGuest(user) {
			return errGuest
		}
	}
	return nil
}
