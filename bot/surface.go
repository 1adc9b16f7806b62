package bot

import (
	"context"
	"fmt"

	"prodsec/bot/blockkit"
	"prodsec/tools/card"
)

// A surface is Slack's term for a place that can show cards: a modal, the Home tab or a message. The outcome of a
// click goes to one, and only the person who clicked sees it. It is stored, so its JSON must not change.
type surface struct {
	To address `json:"to"`
	// ViewID, if set, is the id of an open modal. It comes before Home, and Home comes before To.
	ViewID string `json:"view_id,omitempty"`
	Home   bool   `json:"home,omitempty"`
}

func (s surface) isModal() bool { return s.ViewID != "" }

// show puts cards on a surface. If the modal has been closed, or Slack refuses the view, it sends a direct message.
// A message is posted under postID.
func (b *Bot) show(ctx context.Context, postID string, on surface, cards ...card.Card) error {
	var err error
	switch {
	case on.isModal():
		_, err = b.api.UpdateViewContext(ctx, blockkit.Modal(cards...), "", "", on.ViewID)
	case on.Home:
		err = b.publishHome(ctx, worklistRequest, cards...)
	default:
		return b.outbox.send(ctx, postID, on.To, cards...)
	}
	if err != nil {
		b.Log.Warn("cannot show a view, so sent as a direct message", "error", err)
		return b.outbox.send(ctx, postID, address{Asker: on.To.Asker}, cards...)
	}
	return nil
}

var placeholderCard = card.Notice(card.Waiting, "One moment…")

// openModal opens a modal that has only a placeholder, because Slack allows three seconds for opening one.
func (b *Bot) openModal(ctx context.Context, triggerID string) (viewID string, err error) {
	opened, err := b.api.OpenViewContext(ctx, triggerID, blockkit.Modal(placeholderCard))
	if err != nil {
		return "", fmt.Errorf("open a modal: %w", err)
	}
	return opened.ID, nil
}
