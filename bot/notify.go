package bot

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/card"
	"prodsec/tools/queue"
)

const (
	// lapseWarning is how long before a waiver lapses its owners hear of it.
	lapseWarning = 7 * rules.Day
	// longestGathering, in quiet periods, bounds how long steady changes can hold news back.
	longestGathering = 10

	batches = store.Queue[queue.NewsQuery]("news")
)

func (b *Bot) newsWorkers() []worker {
	return []worker{
		store.Worker[queue.NewsQuery]{Queue: batches, Concurrency: 1, MaxTries: deliveryTries, Handle: b.addressBatch},
		store.Worker[letter]{Queue: letters, Concurrency: 1, MaxTries: deliveryTries, Handle: b.writeLetter},
	}
}

// gatherNews turns notices into batches until ctx ends. A batch closes once changes
// have stopped for a while, so that a burst is one message to each person.
func (b *Bot) gatherNews(ctx context.Context) {
	for tools.Sleep(ctx, time.Second) == nil {
		for _, party := range []rules.Party{rules.Team, rules.Security} {
			if err := b.gatherDue(ctx, party); err != nil && ctx.Err() == nil {
				b.Log.Error("cannot gather notices", "error", err)
			}
		}
		if err := errors.Join(b.gatherStops(ctx), b.gatherMissedNews(ctx)); err != nil && ctx.Err() == nil {
			b.Log.Error("cannot gather what was not delivered", "error", err)
		}
	}
}

func (b *Bot) gatherDue(ctx context.Context, party rules.Party) error {
	due := false
	err := b.DB.Read(ctx, func(tx *store.Tx) error {
		oldest, newest, err := tx.Unsent(party)
		if err != nil {
			return err
		}
		quiet := b.Config.GatherFor
		if due = !oldest.IsZero() &&
			(tx.Now.Sub(newest) >= quiet || tx.Now.Sub(oldest) >= longestGathering*quiet); !due {
			due, err = tx.WaiversLapse(party, lapseWarning)
		}
		return err
	})
	if err != nil || !due {
		return err
	}
	return b.DB.Write(ctx, func(tx *store.Tx) error {
		batch := queue.NewsQuery{Batch: rand.Text(), Party: party}
		if err := tx.NotifyOfLapses(party, lapseWarning); err != nil {
			return err
		}
		if err := tx.Gather(party, batch.Batch); err != nil {
			return err
		}
		_, err := batches.Add(tx, batch.Batch, batch)
		return err
	})
}

// A letter is one person's share of a batch.
type letter struct {
	queue.NewsQuery
	// To is whoever the settings or the product name. Two may turn out to be the same Slack user.
	To rules.Person `json:"to"`
}

const letters = store.Queue[letter]("letter")

// addressBatch queues a letter for each person whom the batch may concern.
func (b *Bot) addressBatch(ctx context.Context, job store.Job[queue.NewsQuery]) error {
	audience, err := tools.Value[queue.Audience](
		b.Gate.Call(tools.WithCaller(ctx, tools.System("notices")), card.NewRequest("get_news_audience", job.Payload)),
	)
	people := audience.Owners
	if err == nil && job.Payload.Party == rules.Security {
		people, err = b.directory.reviewers(ctx, audience.Owners)
	}
	if err != nil {
		return postponeIfTemporary(err)
	}
	return b.DB.Write(ctx, func(tx *store.Tx) error {
		for _, person := range people {
			if _, err := letters.Add(
				tx,
				job.ID+":"+fingerprint(person.InFull()),
				letter{job.Payload, person},
			); err != nil {
				return err
			}
		}
		return nil
	})
}

// writeLetter asks for the news as its reader, so the gate decides what they may be told.
func (b *Bot) writeLetter(ctx context.Context, job store.Job[letter]) error {
	l := job.Payload
	userID, err := b.directory.memberID(ctx, l.To)
	if err != nil {
		return postponeIfTemporary(err)
	}
	if userID == "" {
		b.Log.Warn("someone who should be told of a change is not a full member in Slack", "person", l.To.ID())
		if l.Party != rules.Team {
			return nil
		}
		return b.DB.Write(ctx, func(tx *store.Tx) error { return tx.NoteMissedNews(l.To) })
	}
	if err := b.markOwnerKnown(ctx, l.To); err != nil {
		return err
	}
	ctx, err = b.directory.identify(ctx, userID, fresh)
	caller := tools.CallerFrom(ctx)
	if err != nil || caller.Role < tools.Member {
		return postponeIfTemporary(err)
	}
	caller.Door = "notices"
	call := b.Gate.Call(tools.WithCaller(ctx, caller), card.NewRequest("get_news", l.NewsQuery))
	news, err := tools.Value[queue.News](call)
	if err != nil || news.Total == 0 {
		return err
	}
	return b.outbox.send(
		ctx,
		fmt.Sprint("news:", l.Batch, ":", userID),
		address{Asker: userID, Single: true},
		call.Card(b.layout),
	)
}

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
		if err := b.outbox.send(ctx, fingerprint(id, userID), address{Asker: userID, Single: true}, c); err != nil {
			return err
		}
	}
	return nil
}
