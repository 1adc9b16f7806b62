package bot

import (
	"context"

	"prodsec/rules"
	"prodsec/tools/card"
)

// TellAdmins sends each admin one direct message. A second with the same id is dropped.
func (b *Bot) TellAdmins(ctx context.Context, id string, c card.Card) error {
	admins, err := b.directory.admins(ctx)
	if err != nil {
		return err
	}
	return b.tell(ctx, id, admins, c)
}

// tell sends one direct message to each of the people who is a full member.
func (b *Bot) tell(ctx context.Context, id string, people []rules.Person, c card.Card) error {
	for _, person := range people {
		userID, err := b.directory.memberID(ctx, person)
		if err != nil {
			return err
		}
		if userID == "" {
			b.Log.Warn("someone named under roles is not a full member in Slack", "person", person.ID())
			continue
		}
		to := address{Asker: userID, Single: true}
		if err := b.outbox.send(ctx, fingerprint(id, userID), to, c); err != nil {
			return err
		}
	}
	return nil
}
