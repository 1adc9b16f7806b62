package bot

import (
	"context"
	"slices"

	"prodsec/agent"
	"prodsec/tools"
	"prodsec/tools/card"
)

// mayShare reports whether the calls' cards may be posted for a whole channel: there are only a few, and none is
// private or a refusal.
func mayShare(calls []tools.Call) bool {
	if len(calls) == 0 || len(calls) > agent.MaxCards {
		return false
	}
	return !slices.ContainsFunc(calls, func(call tools.Call) bool { return call.Private() || call.Refusal != nil })
}

// addShareButton adds a button that makes the same calls again and posts their cards to the channel.
// It does nothing if the calls may not be shared.
func addShareButton(cards []card.Card, calls []tools.Call) {
	if !mayShare(calls) {
		return
	}
	button := card.Action{Label: "Share in channel", Intent: card.Intent{Share: true}}
	for _, call := range calls {
		button.Intent.Calls = append(button.Intent.Calls, call.Request)
	}

	last := &cards[len(cards)-1]
	if len(cards) > 1 && len(last.Sections) == 0 { // that card has only the sources, which stay at the very end
		last = &cards[len(cards)-2]
	}
	last.Actions = append(last.Actions, button)
}

// share posts the calls' cards to the channel of the click, and says who shared them.
func (b *Bot) share(ctx context.Context, c click, on surface, calls []tools.Call) error {
	// Any other error may be temporary, and the outbox checks the channel again.
	_, err := b.directory.checkInternal(ctx, c.Channel.ID)
	if isExposed(err) || slackRefused(err) {
		denial := b.Gate.Deny(ctx, "share", cannotPost(err))
		return b.show(ctx, c.id, on, b.errorCard(denial))
	}

	cards := tools.Cards(b.layout, calls...)
	last := &cards[len(cards)-1]
	footer := card.Join(last.Footer.String(), "Shared by "+tools.CallerFrom(ctx).Label())
	last.Footer = card.Text{card.Plain(footer)}

	// The post is named by the card and not by the click, so a double click shares it once.
	postID := fingerprint("share", c.Channel.ID, c.Container.MessageTS, c.User.ID, c.value)
	to := on.To
	to.Private = false
	return b.outbox.send(ctx, postID, to, cards...)
}
