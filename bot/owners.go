package bot

// This file keeps the list of product owners whom Slack does not know as full members. Reviewers see that list on
// their Home tab, and get a message when such an owner has missed news.

import (
	"cmp"
	"context"
	"crypto/rand"
	"slices"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/queue"
)

const ownerReports = store.Queue[struct{}]("unknown owners")

// markOwnerKnown takes a full member off the list of unknown owners, if they are on it.
func (b *Bot) markOwnerKnown(ctx context.Context, person rules.Person) error {
	isListed, err := store.ReadValue(ctx, b.DB, func(tx *store.Tx) (bool, error) { return tx.IsUnknownOwner(person) })
	if err != nil {
		return err
	}
	if !isListed {
		return nil
	}
	return b.DB.Write(ctx, func(tx *store.Tx) error { return tx.RemoveUnknownOwner(person) })
}

// checkOwners updates the list of unknown owners. Most owners are in the workspace's user list. Slack is asked once
// about each of the others, and asked again only about those whom a worklist shows by name.
// It does nothing while another check is under way.
func (b *Bot) checkOwners(ctx context.Context) (hasChanged bool, err error) {
	if isFree := b.checkingOwners.TryLock(); !isFree {
		return false, nil
	}
	defer b.checkingOwners.Unlock()

	list, err := b.directory.everyone(ctx)
	if err != nil {
		return false, err
	}
	var (
		owners []rules.Person
		listed store.UnknownList
	)
	err = b.DB.Read(ctx, func(tx *store.Tx) error {
		return tx.Together(store.Into(&owners, tx.Owners), store.Into(&listed, tx.UnknownList))
	})
	if err != nil {
		return false, err
	}

	unknown := listed.Among(owners)
	isUnknown := tools.SetOf(unknown)
	shown := unknown[:min(len(unknown), queue.UnknownOwnersShown)]
	for _, owner := range owners {
		id := list.members[cmp.Or(owner.SlackID, owner.Email)]
		isMember := id != "" && !b.directory.changedSince(list, id)
		staysKnown := isMember && !isUnknown[owner]
		staysUnknown := !isMember && isUnknown[owner] && !slices.Contains(shown, owner)
		if staysKnown || staysUnknown {
			continue
		}
		changed, err := b.checkOwner(ctx, owner, isUnknown[owner])
		if err != nil {
			return hasChanged, err
		}
		hasChanged = hasChanged || changed
	}
	return hasChanged, nil
}

// checkOwner asks Slack about an owner, and writes only if the list is wrong.
func (b *Bot) checkOwner(ctx context.Context, owner rules.Person, isListed bool) (hasChanged bool, err error) {
	id, err := b.directory.memberID(ctx, owner)
	if err != nil {
		return false, err
	}
	isUnknown := id == ""
	switch {
	case isUnknown == isListed:
		return false, nil
	case isUnknown:
		return true, b.DB.Write(ctx, func(tx *store.Tx) error { return tx.AddUnknownOwner(owner) })
	default:
		return true, b.markOwnerKnown(ctx, owner)
	}
}

// gatherMissedNews queues one report of the owners who have missed news.
func (b *Bot) gatherMissedNews(ctx context.Context) error {
	isDue, err := store.ReadValue(ctx, b.DB, isOwnerReportDue)
	if err != nil {
		return err
	}
	if !isDue {
		return nil
	}
	return b.DB.Write(ctx, queueOwnerReport)
}

// isOwnerReportDue waits until all news has been sent, so that one report covers everyone who missed it.
func isOwnerReportDue(tx *store.Tx) (bool, error) {
	hasMissedNews, err := tx.HasUntoldMissedNews()
	if err != nil {
		return false, err
	}
	if !hasMissedNews {
		return false, nil
	}
	return notifications.IsIdle(tx)
}

func queueOwnerReport(tx *store.Tx) error {
	isFirst, err := tx.MarkMissedNewsTold()
	if err != nil {
		return err
	}
	if !isFirst { // another replica came first
		return nil
	}
	_, err = ownerReports.Add(tx, rand.Text(), struct{}{})
	return err
}

// reportOwners tells the reviewers which owners Slack does not know.
func (b *Bot) reportOwners(ctx context.Context, job store.Job[struct{}]) error {
	ctx = tools.WithCaller(ctx, tools.System("notices"))
	worklist, err := tools.Value[queue.Worklist](b.Gate.Call(ctx, worklistRequest))
	if err != nil {
		return err
	}
	if worklist.UnknownOwners == nil {
		return nil
	}

	reviewers, err := b.directory.reviewers(ctx, nil)
	if err != nil {
		return postponeIfTemporary(err)
	}
	if err := b.tell(ctx, job.ID, reviewers, queue.UnknownOwnersCard(*worklist.UnknownOwners)); err != nil {
		return postponeIfTemporary(err)
	}
	return nil
}
