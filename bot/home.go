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

// maxRedrawDelay is how soon after a visit Home may be drawn again unasked. Later, its reader may have turned the page.
const maxRedrawDelay = 2 * time.Second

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

	if err := b.publishHome(ctx, worklistRequest); err != nil {
		return err
	}
	if tools.CallerFrom(ctx).Role < tools.Reviewer {
		return nil
	}

	// A reviewer's worklist names the owners whom Slack does not know. Asking Slack can take long, so it comes second.
	shown := time.Now()
	hasChanged, err := b.checkOwners(ctx)
	if err != nil {
		b.Log.Warn("cannot check all owners against Slack", "error", err)
	}
	if !hasChanged || time.Since(shown) > maxRedrawDelay {
		return nil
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
