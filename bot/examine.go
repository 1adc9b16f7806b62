package bot

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"

	"prodsec/tools/admin"
)

// Examine checks both tokens, the scopes, the digests' channels and the roles' groups. It posts nothing and opens no socket.
// It needs no database, gate or agent.
func Examine(ctx context.Context, deps Deps) (checks []admin.Check) {
	c := deps.Config
	b := unauthenticated(deps)
	add := func(name, detail string, err error, fix string) bool {
		if errors.As(err, new(*url.Error)) {
			fix = "let this machine reach Slack, and check SLACK_API_URL and any proxy"
		}
		checks = append(checks, admin.Checked(name, detail, err, fix))
		return err == nil
	}
	unset := errors.New("it is not set")

	err := unset
	if c.Slack.AppToken != "" {
		_, _, err = b.api.StartSocketModeContext(ctx)
	}
	add("SLACK_APP_TOKEN", "Slack takes it", err, "put it in .env; "+appTokenHint)
	workspace := ""
	if err = unset; c.Slack.BotToken != "" {
		if b.self, err = b.api.AuthTestContext(ctx); err == nil {
			workspace = b.self.Team
		}
	}
	if !add("SLACK_BOT_TOKEN", "for the workspace "+workspace, err, "put it in .env; "+botTokenHint) {
		return checks
	}
	b.directory.self = b.self
	if missing := b.missingScopes(); len(missing) > 0 {
		err = errors.New("the app lacks " + strings.Join(missing, ", "))
	}
	add("Scopes", "as in the manifest", err, scopesHint)
	for _, d := range c.Digests {
		fix, err := b.examineChannel(ctx, d.Channel)
		add("Digest channel "+d.Channel, "the bot is in it", err, fix)
	}
	if len(c.Digests) == 0 {
		checks = append(checks, admin.Check{Name: "Digests", State: admin.CheckOff, Detail: "the settings name no channel", Fix: "Name one under digests in prodsec.yaml."})
	}
	for _, group := range slices.Concat(c.Roles.Admins.Groups, c.Roles.Reviewers.Groups) {
		_, err := b.api.GetUserGroupMembersContext(ctx, group)
		add("User group "+group, "its members can be read", err, "correct its id under roles in prodsec.yaml")
	}
	return checks
}

func (b *Bot) examineChannel(ctx context.Context, name string) (fix string, err error) {
	const invite = "type /invite @prodsec in that channel, or correct it under digests in prodsec.yaml"
	id, err := b.directory.channelID(ctx, name)
	if err != nil {
		return invite, err
	}
	switch channel, err := b.directory.checkInternal(ctx, id); {
	case errors.Is(err, errShared):
		return "name a channel that only your organisation can read", err
	case isExposed(err):
		return "name a channel that has only full members, or add this one to allow_guests_in in prodsec.yaml", err
	case err == nil && channel.IsArchived:
		return "name another channel, or unarchive this one", errors.New("it is archived")
	case err == nil && !channel.IsMember:
		return invite, errors.New("the bot is not in it")
	default:
		return invite, err
	}
}
