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
	if !m.ToReviewers {
		return b.sendMessageTo(ctx, m, m.To, rules.Team)
	}

	reviewers, err := b.directory.reviewers(ctx, nil)
	if err != nil {
		return postponeIfTemporary(err)
	}
	for _, reviewer := range reviewers {
		if err := b.sendMessageTo(ctx, m, reviewer, rules.Security); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bot) sendMessageTo(ctx context.Context, m tools.Message, to rules.Person, party rules.Party) error {
	ctx, userID, err := b.asRecipient(ctx, to, party)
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
