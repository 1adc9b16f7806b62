package bot

import (
	"context"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
)

// sendMessage reads a tool's message as its recipient, and sends it.
func (b *Bot) sendMessage(ctx context.Context, job store.Job[tools.Message]) error {
	m := job.Payload
	ctx, userID, err := b.asRecipient(ctx, m.To, rules.Team)
	if err != nil || userID == "" {
		return err
	}

	call := b.Gate.Call(ctx, m.Read)
	switch {
	case call.Refusal == nil:
		return b.outbox.send(ctx, m.Key+":"+userID, address{Asker: userID, Single: true}, call.Card(b.layout))
	case call.Refusal.Code == tools.Forbidden, call.Refusal.Code == tools.NotFound:
		return nil
	default:
		return call.Refusal
	}
}
