package bot

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/sethvargo/go-retry"
	"github.com/slack-go/slack"
)

// Scopes are the bot scopes that the code uses. The app manifest must list the same ones.
var Scopes = []string{
	"app_mentions:read",
	"assistant:write",
	"channels:history",
	"channels:read",
	"chat:write",
	"commands",
	"files:read",
	"files:write",
	"groups:history",
	"groups:read",
	"im:history",
	"im:read",
	"im:write",
	"mpim:read",
	"reactions:write",
	"usergroups:read",
	"users:read",
	"users:read.email",
}

// These hints tell an admin how to fix the app's settings.
const (
	botTokenHint = "it is the xoxb- token on the app's OAuth & Permissions page"
	appTokenHint = "it is an xapp- token with the scope connections:write, from the app's Basic Information page"
	scopesHint   = "update the app from deploy/slack-manifest.yaml, which also has the events that it needs, " +
		"and reinstall it"
)

// authenticate asks Slack who the bot is.
func (b *Bot) authenticate(ctx context.Context) error {
	backoff := retry.WithMaxRetries(6, retry.NewExponential(time.Second)) // 63 seconds in all
	self, err := retry.DoValue(ctx, backoff, b.tryAuthenticate)
	if slackRefused(err) {
		return fmt.Errorf("SLACK_BOT_TOKEN was refused (%w); %s", err, botTokenHint)
	}
	if err != nil {
		return fmt.Errorf("reach Slack: %w", err)
	}
	b.setIdentity(self)
	return nil
}

func (b *Bot) tryAuthenticate(ctx context.Context) (*slack.AuthTestResponse, error) {
	self, err := b.api.AuthTestContext(ctx)
	if slackRefused(err) {
		return nil, err
	}
	if err != nil {
		b.Log.Warn("cannot reach Slack", "error", err)
		return nil, retry.RetryableError(err)
	}
	return self, nil
}

// checkScopes fails if the bot could answer nobody. It only logs other missing scopes.
func (b *Bot) checkScopes() error {
	missing := b.missingScopes()
	if len(missing) == 0 {
		return nil
	}
	err := fmt.Errorf("SLACK_BOT_TOKEN lacks the scopes %s; %s", strings.Join(missing, ", "), scopesHint)
	if slices.Contains(missing, "chat:write") || slices.Contains(missing, "users:read") {
		return err
	}
	b.Log.Error("some features will not work", "error", err)
	return nil
}

// missingScopes returns nil if Slack has not said which scopes the token has.
func (b *Bot) missingScopes() []string {
	header := b.self.Header.Get("X-OAuth-Scopes")
	if header == "" {
		return nil
	}
	granted := strings.Split(strings.ReplaceAll(header, " ", ""), ",")

	var missing []string
	for _, scope := range Scopes {
		if !slices.Contains(granted, scope) {
			missing = append(missing, scope)
		}
	}
	return missing
}

func appTokenRefused(cause error) error {
	return fmt.Errorf("SLACK_APP_TOKEN was refused (%w); %s", cause, appTokenHint)
}
