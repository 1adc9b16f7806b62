package bot

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/queue"
)

const ownerReports = store.Queue[struct{}]("unknown owners")

// ownerIsKnown takes a full member off the list of owners whom Slack does not know, if they are on it.
func (b *Bot) ownerIsKnown(ctx context.Context, person rules.Person) error {
	listed := false
	err := b.DB.Read(ctx, func(tx *store.Tx) (err error) {
		listed, err = tx.IsUnknownOwner(person)
		return err
	})
	if err != nil || !listed {
		return err
	}
	return b.DB.Write(ctx, func(tx *store.Tx) error { return tx.RemoveUnknownOwner(person) })
}

// startOwnerCheck runs [Bot.checkOwners], and closes the channel when that is over.
func (b *Bot) startOwnerCheck(ctx context.Context) <-chan struct{} {
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer b.survive()
		if err := b.checkOwners(ctx); err != nil {
			b.Log.Warn("cannot check all owners against Slack", "error", err)
		}
	}()
	return done
}

// checkOwners brings the list of unknown owners up to date. The workspace's list clears most. Slack is
// asked about each of the others once, and again for as long as they are among those whom a worklist names.
func (b *Bot) checkOwners(ctx context.Context) error {
	list, err := b.directory.everyone(ctx)
	if err != nil {
		return err
	}
	var owners, unknown []rules.Person
	err = b.DB.Read(ctx, func(tx *store.Tx) (err error) {
		if owners, err = tx.Owners(); err != nil {
			return err
		}
		unknown, err = tx.UnknownOwners()
		return err
	})
	if err != nil {
		return err
	}
	for _, owner := range owners {
		id := list.members[cmp.Or(owner.SlackID, owner.Email)]
		listed := id != "" && !b.directory.changes.learnedAt(id).After(list.asOf)
		place := slices.Index(unknown, owner)
		seemsRight := listed && place < 0 || !listed && place >= queue.UnknownOwnersShown
		if seemsRight {
			continue
		}
		if err := b.checkOwner(ctx, owner); err != nil {
			return err
		}
	}
	return nil
}

func (b *Bot) checkOwner(ctx context.Context, owner rules.Person) error {
	id, err := b.directory.memberID(ctx, owner)
	if err != nil {
		return err
	}
	if id != "" {
		return b.ownerIsKnown(ctx, owner)
	}
	return b.DB.Write(ctx, func(tx *store.Tx) error { return tx.AddUnknownOwner(owner) })
}

// gatherMissedNews queues one report of the owners who have missed news, once all letters are written.
func (b *Bot) gatherMissedNews(ctx context.Context) error {
	due := false
	err := b.DB.Read(ctx, func(tx *store.Tx) error {
		untold, err := tx.HasUntoldMissedNews()
		if err != nil || !untold {
			return err
		}
		due, err = letters.IsIdle(tx)
		return err
	})
	if err != nil || !due {
		return err
	}
	return b.DB.Write(ctx, func(tx *store.Tx) error {
		first, err := tx.MarkMissedNewsTold() // another replica may have come first
		if err != nil || !first {
			return err
		}
		_, err = ownerReports.Add(tx, rand.Text(), struct{}{})
		return err
	})
}

func (b *Bot) reportOwners(ctx context.Context, job store.Job[struct{}]) error {
	ctx = tools.WithCaller(ctx, tools.System("notices"))
	work, err := tools.Value[queue.Worklist](b.Gate.Call(ctx, card.NewRequest("get_worklist", struct{}{})))
	if err != nil || work.UnknownOwners == nil {
		return err
	}
	reviewers, err := b.directory.reviewers(ctx, nil)
	if err != nil {
		return orLater(err)
	}
	return orLater(b.tell(ctx, job.ID, reviewers, queue.UnknownOwnersCard(*work.UnknownOwners)))
}
