package bot

import (
	"context"
	"crypto/rand"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/queue"
)

const (
	// lapseWarning is how long before a waiver lapses its owners are told.
	lapseWarning = 7 * rules.Day
	// maxQuietPeriods limits how long steady changes can delay the news.
	maxQuietPeriods = 10
)

// The queues' names are stored with their jobs.
const (
	batches       = store.Queue[queue.NewsQuery]("news")
	notifications = store.Queue[notification]("letter")
)

// A notification is one person's part of a batch of notices.
type notification struct {
	queue.NewsQuery
	// To is the person as the settings or the product name them. Two of these may be the same Slack user.
	To rules.Person `json:"to"`
}

func (b *Bot) newsWorkers() []worker {
	return []worker{
		store.Worker[queue.NewsQuery]{Queue: batches, Concurrency: 1, MaxTries: deliveryTries, Handle: b.splitBatch},
		store.Worker[notification]{Queue: notifications, Concurrency: 1, MaxTries: deliveryTries, Handle: b.notify},
		store.Worker[queue.OverdueQuery]{
			Queue:       overdueReports,
			Concurrency: 1,
			MaxTries:    deliveryTries,
			Handle:      b.reportOverdue,
		},
		store.Worker[tools.Message]{
			Queue:       tools.Messages,
			Concurrency: 1,
			MaxTries:    deliveryTries,
			Handle:      b.sendMessage,
		},
	}
}

// gatherNews turns notices into batches until ctx ends.
// A batch closes when changes have stopped for a while, so that a burst is one message to each person.
func (b *Bot) gatherNews(ctx context.Context) {
	logFailure := b.failureLogger(ctx)
	for {
		if err := tools.Sleep(ctx, time.Second); err != nil {
			return
		}
		for _, party := range []rules.Party{rules.Team, rules.Security} {
			if err := b.closeBatch(ctx, party); err != nil {
				logFailure("cannot gather notices", err)
			}
		}
		if err := b.gatherOverdue(ctx); err != nil {
			logFailure("cannot gather the overdue tasks", err)
		}
		if err := b.gatherStops(ctx); err != nil {
			logFailure("cannot gather the stopped digests", err)
		}
		if err := b.gatherMissedNews(ctx); err != nil {
			logFailure("cannot gather the missed news", err)
		}
	}
}

// failureLogger returns a function that logs a failure of background work, unless ctx has ended.
func (b *Bot) failureLogger(ctx context.Context) func(message string, err error) {
	return func(message string, err error) {
		if ctx.Err() == nil {
			b.Log.Error(message, "error", err)
		}
	}
}

// closeBatch queues the party's notices as one batch, if that is due.
func (b *Bot) closeBatch(ctx context.Context, party rules.Party) error {
	isDue, err := store.ReadValue(ctx, b.DB, func(tx *store.Tx) (bool, error) {
		return b.isBatchDue(tx, party)
	})
	if err != nil || !isDue {
		return err
	}
	return b.DB.Write(ctx, func(tx *store.Tx) error {
		batch := queue.NewsQuery{Batch: rand.Text(), Party: party}
		if err := tx.NotifyOfLapses(party, lapseWarning); err != nil {
			return err
		}
		if err := tx.BatchNotices(party, batch.Batch); err != nil {
			return err
		}
		_, err := batches.Add(tx, batch.Batch, batch)
		return err
	})
}

func (b *Bot) isBatchDue(tx *store.Tx, party rules.Party) (bool, error) {
	oldest, newest, err := tx.UnsentNoticeTimes(party)
	if err != nil {
		return false, err
	}
	isQuiet := tx.Now.Sub(newest) >= b.Config.GatherFor
	isLate := tx.Now.Sub(oldest) >= maxQuietPeriods*b.Config.GatherFor
	if !oldest.IsZero() && (isQuiet || isLate) {
		return true, nil
	}
	return tx.WaiversLapse(party, lapseWarning)
}

// splitBatch queues a notification for each person whom the batch may concern.
func (b *Bot) splitBatch(ctx context.Context, job store.Job[queue.NewsQuery]) error {
	if job.Payload.Party == rules.Security { // the news of an assignee who has just left is for all
		err := queue.CheckAssignees(ctx, b.DB, b.Gate, b.LookUp)
		if err != nil && !slackRefused(err) { // a refusal must not hold up everyone's news; the watch logs it
			return postponeIfTemporary(err)
		}
	}
	people, err := b.recipients(ctx, job.Payload)
	if err != nil {
		return postponeIfTemporary(err)
	}
	return b.DB.Write(ctx, func(tx *store.Tx) error {
		for _, person := range people {
			id := job.ID + ":" + fingerprint(person.InFull())
			if _, err := notifications.Add(tx, id, notification{NewsQuery: job.Payload, To: person}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (b *Bot) recipients(ctx context.Context, batch queue.NewsQuery) ([]rules.Person, error) {
	asSystem := tools.WithCaller(ctx, tools.System("notices"))
	call := b.Gate.Call(asSystem, card.NewRequest("get_news_audience", batch))
	audience, err := tools.Value[queue.Audience](call)
	if err != nil {
		return nil, err
	}
	if batch.Party == rules.Team {
		return audience.Owners, nil
	}
	if !audience.HasUnassigned {
		return audience.Assignees, nil
	}
	reviewers, err := b.directory.reviewers(ctx, audience.Owners)
	if err != nil {
		return nil, err
	}
	return append(reviewers, audience.Assignees...), nil
}

// notify reads the news as its recipient, so that the gate decides what they may be told, and sends it.
func (b *Bot) notify(ctx context.Context, job store.Job[notification]) error {
	n := job.Payload
	ctx, userID, err := b.asRecipient(ctx, n.To, n.Party)
	if err != nil || userID == "" {
		return err
	}
	call := b.Gate.Call(ctx, card.NewRequest("get_news", n.NewsQuery))
	news, err := tools.Value[queue.News](call)
	if err != nil || news.IsEmpty() {
		return err
	}

	id := "news:" + n.Batch + ":" + userID
	return b.outbox.send(ctx, id, address{Asker: userID, Single: true}, call.Card(b.layout))
}

// asRecipient returns a context for calls by the person, and their Slack id. That is empty if they cannot be told.
func (b *Bot) asRecipient(ctx context.Context, to rules.Person, party rules.Party) (context.Context, string, error) {
	userID, err := b.directory.memberID(ctx, to)
	if err != nil {
		return ctx, "", postponeIfTemporary(err)
	}
	if userID == "" {
		return ctx, "", b.noteUnreachable(ctx, to, party)
	}
	if err := b.markOwnerKnown(ctx, to); err != nil {
		return ctx, "", err
	}

	identified, err := b.directory.identify(ctx, userID, fresh)
	if err != nil {
		return ctx, "", postponeIfTemporary(err)
	}
	caller := tools.CallerFrom(identified)
	if caller.Role < tools.Member {
		return ctx, "", nil
	}
	caller.Door = "notices"
	return tools.WithCaller(identified, caller), userID, nil
}

// noteUnreachable remembers an owner who has missed news, so that the reviewers can be told.
func (b *Bot) noteUnreachable(ctx context.Context, to rules.Person, party rules.Party) error {
	b.Log.Warn("someone who should be told of a change is not a full member in Slack", "person", to.ID())
	if party != rules.Team {
		return nil
	}
	return b.DB.Write(ctx, func(tx *store.Tx) error { return tx.NoteMissedNews(to) })
}
