package bot

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/time/rate"
)

// An app may send relayBurst messages in a row for one person, and then one every relayEvery.
// This ends a loop with an app that replies to everything that its person receives.
const (
	relayBurst = 15
	relayEvery = 2 * time.Minute
)

// isFromPerson reports whether a person sent a message. A message that an app sent with a person's token has a bot_id,
// as a bot's message has, so only its user shows the difference.
func (b *Bot) isFromPerson(ctx context.Context, e messageEvent) (bool, error) {
	if e.User == "" || e.User == b.self.UserID || e.User == slackbotID {
		return false, nil
	}
	if e.BotID == "" {
		return true, nil
	}

	user, err := b.directory.user(ctx, e.User, cached)
	if slackRefused(err) {
		return false, nil
	}
	if err != nil {
		return false, fmt.Errorf("look up user %s: %w", e.User, err)
	}
	if user.IsBot || user.IsAppUser {
		return false, nil
	}

	limiter, _ := b.relayLimiters.getOrAdd(e.User, rate.NewLimiter(rate.Every(relayEvery), relayBurst))
	allowed := limiter.Allow()
	if !allowed {
		const warning = "an app sends too many messages in someone's name, so this one gets no answer"
		b.Log.Warn(warning, "user", e.User, "bot", e.BotID)
	}
	return allowed, nil
}
