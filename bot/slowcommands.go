package bot

import (
	"context"
	"time"

	"prodsec/store"
	"prodsec/tools"
)

// A slowCommand is a command that was acknowledged with no reply. If the process that took it does not reply, its job
// does. It is stored, so its JSON must not change.
type slowCommand struct {
	command
	Taken time.Time `json:"taken"`
}

const slowCommands = store.Queue[slowCommand]("command")

// takeoverDelay is how long the job leaves a command to the process that took it.
const takeoverDelay = 10 * time.Second

// AskedBy implements [store.UserPayload].
func (c slowCommand) AskedBy() string { return c.User }

// saveAndAck stores a command whose reply is late, and then acknowledges it. If the database is slow too, it
// acknowledges without waiting. Either way, the result of storing is sent on saved, which must have room for it.
func (b *Bot) saveAndAck(ctx context.Context, c command, ack ackFunc, saved chan<- error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		saved <- b.saveCommand(ctx, c)
	}()
	select {
	case <-done:
	case <-time.After(ackBudget / 4):
	}
	ack(nil)
}

func (b *Bot) saveCommand(ctx context.Context, c command) error {
	if holdsSecret(c.Text) {
		return tools.SecretRefused("")
	}
	_, err := slowCommands.Put(ctx, b.DB, c.id(), slowCommand{command: c, Taken: b.DB.Now()})
	return err
}

func (b *Bot) resumeCommand(ctx context.Context, job store.Job[slowCommand]) error {
	c := job.Payload
	if posts.Has(ctx, b.DB, c.replyID()) {
		return nil
	}
	if b.DB.Now().Sub(c.Taken) < takeoverDelay {
		return store.RetryAfter(time.Second)
	}

	cards := b.runCommand(ctx, c.command)
	if len(cards) == 0 {
		return nil
	}
	return b.outbox.send(ctx, c.replyID(), c.address(), cards...)
}
