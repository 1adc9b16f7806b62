package bot

import (
	"context"
	"time"

	"github.com/slack-go/slack"

	"prodsec/bot/blockkit"
	"prodsec/tools"
	"prodsec/tools/card"
)

// worklistRequest reads the first page of the Home tab.
var worklistRequest = card.NewRequest("get_worklist", struct{}{})

type homeEvent struct {
	User    string `json:"user"`
	Channel string `json:"channel"`
	Tab     string `json:"tab"`
}

func (b *Bot) onHomeOpened(ctx context.Context, e homeEvent, ack ackFunc) error {
	ack(nil)
	if e.Tab != "home" {
		b.suggestPrompts(ctx, e.Channel)
		return nil
	}
	ctx = b.directory.changes.catchingUpOnce(ctx)
	ctx, err := b.directory.identify(ctx, e.User, fresh)
	if err != nil {
		return err
	}

	// A reviewer's worklist names the owners whom Slack does not know. If checking them takes long, the tab is shown
	// first, and the next visit has the result.
	if tools.CallerFrom(ctx).Role >= tools.Reviewer {
		checked := b.startOwnerCheck(ctx)
		defer func() { <-checked }()
		select {
		case <-checked:
		case <-time.After(ackBudget):
		}
	}
	return b.publishHome(ctx, worklistRequest)
}

// publishHome shows a page of the caller's worklist, below any banners.
func (b *Bot) publishHome(ctx context.Context, page card.Request, banners ...card.Card) error {
	worklist := b.Gate.Call(tools.WithCallTimeout(ctx), page).Card(b.layout)
	_, err := b.api.PublishViewContext(ctx, slack.PublishViewContextRequest{
		UserID: tools.CallerFrom(ctx).SlackID,
		View:   blockkit.Home(append(banners, worklist)...),
	})
	return err
}
