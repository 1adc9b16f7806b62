package bot

import (
	"context"
	"time"

	"prodsec/store"
	"prodsec/tools"
)

// A slowCommand has been acknowledged with no reply. Its job answers it if the process that took it has not.
type slowCommand struct {
	command
	Taken time.Time `json:"taken"`
}

const slowCommands = store.Queue[slowCommand]("command")

// AskedBy implements [store.Asked].
func (c slowCommand) AskedBy() string { return c.User }

func (b *Bot) secure(ctx context.Context, c command) error {
	if holdsSecret(c.Text) {
		return tools.SecretRefused("")
	}
	_, err := slowCommands.Put(ctx, b.DB, c.id(), slowCommand{c, b.DB.Now()})
	return err
}

func (b *Bot) abandonCommand(ctx context.Context, job store.Job[slowCommand]) {
	b.apologise(ctx, job.Payload.replyID(), job.Payload.address())
}

func (b *Bot) resumeCommand(ctx context.Context, job store.Job[slowCommand]) error {
	const patience = 10 * time.Second
	switch c := job.Payload; {
	case posts.Has(ctx, b.DB, c.replyID()):
		return nil
	case b.DB.Now().Sub(c.Taken) < patience:
		return store.Later(time.Second)
	default:
		if cards := b.runCommand(ctx, c.command); len(cards) > 0 {
			return b.outbox.send(ctx, c.replyID(), c.address(), cards...)
		}
		return nil
	}
}
