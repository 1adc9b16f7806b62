package bot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"time"

	"github.com/slack-go/slack"

	"prodsec/config"
	"prodsec/rules"
	"prodsec/tools"
)

// A directory knows who people are, and who can read a channel.
type directory struct {
	api   *slack.Client
	self  *slack.AuthTestResponse
	roles config.Roles
	log   *slog.Logger

	users    *memo[*slack.User]
	groups   *memo[[]string]
	channels *memo[map[string]string] // ids by #name, under the empty key
}

func newDirectory(api *slack.Client, self *slack.AuthTestResponse, roles config.Roles, log *slog.Logger) *directory {
	return &directory{
		api: api, self: self, roles: roles, log: log,
		users: newMemo[*slack.User](time.Minute), groups: newMemo[[]string](time.Minute), channels: newMemo[map[string]string](time.Minute),
	}
}

// identify returns ctx with the Slack user as its caller. Whoever Slack does not
// vouch for as a full member is an outsider.
func (d *directory) identify(ctx context.Context, userID string, want freshness) (context.Context, error) {
	caller := tools.Caller{Person: rules.Person{SlackID: userID}, Door: "slack", Reach: tools.Read | tools.Write | tools.Direct}
	user, err := d.users.get(userID, want, func() (*slack.User, error) { return d.api.GetUserInfoContext(ctx, userID) })
	if code := errorCode(err); code == "user_not_found" || code == "user_not_visible" {
		return tools.WithCaller(ctx, caller), nil
	}
	if err != nil {
		return ctx, fmt.Errorf("look up user %s: %w", userID, err)
	}
	caller.Person = personOf(user)
	caller.Role, err = d.roleOf(ctx, user, want)
	return tools.WithCaller(ctx, caller), err
}

func personOf(u *slack.User) rules.Person {
	name := strings.Join(strings.Fields(cmp.Or(u.RealName, u.Profile.RealName, u.Name)), " ")
	name = strings.Map(func(r rune) rune {
		if tools.CheckText("", string(r), 1) != nil {
			return -1
		}
		return r
	}, name)
	return rules.Person{SlackID: u.ID, Email: strings.ToLower(u.Profile.Email), Name: name}
}

func (d *directory) isMember(u *slack.User) bool {
	ours := u.TeamID == d.self.TeamID || d.self.EnterpriseID != "" && u.Enterprise.EnterpriseID == d.self.EnterpriseID
	return ours && !u.Deleted && !u.IsBot && !u.IsRestricted && !u.IsUltraRestricted && !u.IsStranger && u.ID != "USLACKBOT"
}

func (d *directory) roleOf(ctx context.Context, u *slack.User, want freshness) (tools.Role, error) {
	if !d.isMember(u) {
		return tools.Outsider, nil
	}
	if d.roles.Admins.Empty() && d.roles.Reviewers.Empty() && (u.IsAdmin || u.IsOwner) {
		return tools.Admin, nil
	}
	return tools.RoleOf(d.roles, personOf(u), func(group string) (bool, error) {
		members, err := d.groupMembers(ctx, group, want)
		return slices.Contains(members, u.ID), err
	})
}

// groupMembers takes a group that Slack refuses to show as empty, so that one
// wrong id in the settings costs its members their role and nobody else anything.
func (d *directory) groupMembers(ctx context.Context, group string, want freshness) ([]string, error) {
	return d.groups.get(group, want, func() ([]string, error) {
		members, err := d.api.GetUserGroupMembersContext(ctx, group)
		if refused(err) {
			d.log.Error("cannot read a user group named in roles", "group", group, "error", err)
			return nil, nil
		}
		return members, err
	})
}

var errShared = errors.New("the channel is shared with another organisation")

// checkInternal returns nil only if Slack says, now, that no other organisation can read the channel.
func (d *directory) checkInternal(ctx context.Context, channelID string) error {
	channel, err := d.api.GetConversationInfoContext(ctx, &slack.GetConversationInfoInput{ChannelID: channelID})
	if err == nil && (channel.IsExtShared || channel.IsPendingExtShared) {
		return errShared
	}
	return err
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
