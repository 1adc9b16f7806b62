package bot

import (
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
)

// A Check is one thing that [CheckSetup] has looked at.
type Check struct {
	Name string
	// Detail describes a check that has passed, or that is off.
	Detail string
	// Err says why the check failed. It is nil otherwise.
	Err error
	// Fix says what to do about a failure, or how to turn the feature on.
	Fix string
	// Off is set for an optional feature that is not set up.
	Off bool
}

var errUnset = errors.New("it is not set")

// CheckSetup checks both tokens, the scopes, the digests' channels and the roles' user groups.
// It posts nothing and opens no socket. It needs no database, gate or agent.
func CheckSetup(ctx context.Context, deps Deps) []Check {
	checks := unauthenticated(deps).setupChecks(ctx)
	for i, check := range checks {
		if _, isNetworkError := errors.AsType[*url.Error](check.Err); isNetworkError {
			checks[i].Fix = "let this machine reach Slack, and check SLACK_API_URL and any proxy"
		}
	}
	return checks
}

func (b *Bot) setupChecks(ctx context.Context) []Check {
	appToken := b.appTokenCheck(ctx)
	botToken := b.botTokenCheck(ctx)
	if botToken.Err != nil {
		return []Check{appToken, botToken}
	}

	checks := []Check{appToken, botToken, b.scopesCheck()}
	for _, digest := range b.Config.Digests {
		checks = append(checks, b.channelCheck(ctx, digest.Channel))
	}
	if len(b.Config.Digests) == 0 {
		checks = append(checks, Check{
			Name:   "Digests",
			Detail: "the settings name no channel",
			Fix:    "Name one under digests in prodsec.yaml.",
			Off:    true,
		})
	}
	for _, group := range slices.Concat(b.Config.Roles.Admins.Groups, b.Config.Roles.Reviewers.Groups) {
		checks = append(checks, b.groupCheck(ctx, group))
	}
	return checks
}

func (b *Bot) appTokenCheck(ctx context.Context) Check {
	check := Check{Name: "SLACK_APP_TOKEN", Detail: "Slack takes it", Fix: "put it in .env; " + appTokenHint}
	if b.Config.Slack.AppToken == "" {
		check.Err = errUnset
		return check
	}
	_, _, check.Err = b.api.StartSocketModeContext(ctx)
	return check
}

// botTokenCheck also learns who the bot is, which the later checks need.
func (b *Bot) botTokenCheck(ctx context.Context) Check {
	check := Check{Name: "SLACK_BOT_TOKEN", Fix: "put it in .env; " + botTokenHint}
	if b.Config.Slack.BotToken == "" {
		check.Err = errUnset
		return check
	}
	self, err := b.api.AuthTestContext(ctx)
	if err != nil {
		check.Err = err
		return check
	}

	b.setIdentity(self)
	check.Detail = "for the workspace " + self.Team
	return check
}

func (b *Bot) scopesCheck() Check {
	check := Check{Name: "Scopes", Detail: "as in the manifest", Fix: scopesHint}
	if missing := b.missingScopes(); len(missing) > 0 {
		check.Err = errors.New("the app lacks " + strings.Join(missing, ", "))
	}
	return check
}

func (b *Bot) channelCheck(ctx context.Context, name string) Check {
	check := Check{
		Name:   "Digest channel " + name,
		Detail: "the bot is in it",
		Fix:    "type /invite @prodsec in that channel, or correct it under digests in prodsec.yaml",
	}
	id, err := b.directory.channelID(ctx, name)
	if err != nil {
		check.Err = err
		return check
	}

	channel, err := b.directory.checkInternal(ctx, id)
	switch {
	case errors.Is(err, errShared):
		check.Err = err
		check.Fix = "name a channel that only your organisation can read"
	case isExposed(err):
		check.Err = err
		check.Fix = "name a channel that has only full members, or add this one to allow_guests_in in prodsec.yaml"
	case err != nil:
		check.Err = err
	case channel.IsArchived:
		check.Err = errors.New("it is archived")
		check.Fix = "name another channel, or unarchive this one"
	case !channel.IsMember:
		check.Err = errors.New("the bot is not in it")
	}
	return check
}

func (b *Bot) groupCheck(ctx context.Context, group string) Check {
	_, err := b.api.GetUserGroupMembersContext(ctx, group)
	return Check{
		Name:   "User group " + group,
		Detail: "its members can be read",
		Err:    err,
		Fix:    "correct its id under roles in prodsec.yaml",
	}
}
