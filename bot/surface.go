package bot

import (
	"context"
	"fmt"

	"github.com/slack-go/slack"

	"prodsec/bot/blockkit"
	"prodsec/tools"
	"prodsec/tools/card"
)

// A surface is where the outcome of a click is shown, always to the clicker alone:
// in an open modal, on their Home tab, or else in a message.
type surface struct {
	To     address `json:"to"`
	ViewID string  `json:"view_id,omitempty"`
	Home   bool    `json:"home,omitempty"`
}

// show falls back on a direct message if the modal has been closed or Slack will not take the view.
func (b *Bot) show(ctx context.Context, id string, on surface, cards ...card.Card) error {
	var err error
	switch {
	case on.ViewID != "":
		_, err = b.api.UpdateViewContext(ctx, blockkit.Modal(cards...), "", "", on.ViewID)
	case on.Home:
		err = b.publishHome(ctx, worklist, cards...)
	default:
		return b.outbox.send(ctx, id, on.To, cards...)
	}
	if err == nil {
		return nil
	}
	b.Log.Warn("cannot show a view, so sent as a direct message", "error", err)
	return b.outbox.send(ctx, id, address{Asker: on.To.Asker}, cards...)
}

var worklist = card.NewRequest("get_worklist", struct{}{})

// publishHome shows a page of the caller's worklist, under any banners.
func (b *Bot) publishHome(ctx context.Context, page card.Request, banners ...card.Card) error {
	view := blockkit.Home(append(banners, b.Gate.Call(ctx, page).Card(b.layout))...)
	_, err := b.api.PublishViewContext(ctx, slack.PublishViewContextRequest{UserID: tools.CallerFrom(ctx).SlackID, View: view})
	return err
}

// openModal opens a modal with nothing in it yet, since Slack allows only three seconds for that.
func (b *Bot) openModal(ctx context.Context, triggerID string) (viewID string, err error) {
	opened, err := b.api.OpenViewContext(ctx, triggerID, blockkit.Modal(working))
	if err != nil {
		return "", fmt.Errorf("open a modal: %w", err)
	}
	return opened.ID, nil
}

var working = card.Notice(card.Waiting, "One moment…")
