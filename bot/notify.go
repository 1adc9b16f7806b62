package bot

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"prodsec/bot/card"
	"prodsec/rules"
	"prodsec/store"
	"prodsec/tools"
	"prodsec/tools/assessment"
)

const (
	// lapseWarning is how long before a waiver lapses its owners hear of it.
	lapseWarning = 7 * rules.Day
	// longestGathering, in quiet periods, bounds how long steady changes can hold news back.
	longestGathering = 10

	batches = store.Queue[assessment.NewsQuery]("news")
)

// gatherNews turns notices into batches until ctx ends. A batch closes once changes
// have stopped for a while, so that a burst is one message to each person.
func (b *Bot) gatherNews(ctx context.Context) {
	for sleep(ctx, time.Second) == nil {
		for _, party := range []rules.Party{rules.Team, rules.Security} {
			if err := b.gatherDue(ctx, party); err != nil && ctx.Err() == nil {
				b.Log.Error("cannot gather notices", "error", err)
			}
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
		if due = !oldest.IsZero() && (tx.Now.Sub(newest) >= quiet || tx.Now.Sub(oldest) >= longestGathering*quiet); !due {
			due, err = tx.WaiversLapse(party, lapseWarning)
		}
		return err
	})
	if err != nil || !due {
		return err
	}
	return b.DB.Write(ctx, func(tx *store.Tx) error {
		batch := assessment.NewsQuery{Batch: rand.Text(), Party: party}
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
	assessment.NewsQuery
	// To is whoever the settings or the product name. Two may turn out to be the same Slack user.
	To rules.Person `json:"to"`
}

const letters = store.Queue[letter]("letter")

// addressBatch queues a letter for each person whom the batch may concern.
func (b *Bot) addressBatch(ctx context.Context, job store.Job[assessment.NewsQuery]) error {
	audience, err := tools.Invoke[assessment.Audience](tools.WithCaller(ctx, tools.System("notices")), b.Gate, assessment.GetAudience, job.Payload)
	people := audience.Owners
	if err == nil && job.Payload.Party == rules.Security {
		people, err = b.directory.reviewers(ctx, audience.Owners)
	}
	if err != nil {
		return orLater(err)
	}
	return b.DB.Write(ctx, func(tx *store.Tx) error {
		for _, person := range people {
			if _, err := letters.Add(tx, job.ID+":"+fingerprint(person.InFull()), letter{job.Payload, person}); err != nil {
				return err
			}
		}
		return nil
	})
}

// writeLetter asks for the news as its reader, so the gate decides what they may be told.
func (b *Bot) writeLetter(ctx context.Context, job store.Job[letter]) error {
	l := job.Payload
	userID, err := b.directory.userID(ctx, l.To)
	if refused(err) {
		b.Log.Warn("someone who should be told of a change is not in Slack", "person", l.To.ID(), "error", err)
		return nil
	}
	if err == nil {
		ctx, err = b.directory.identify(ctx, userID, afresh)
	}
	caller := tools.CallerFrom(ctx)
	if err != nil || caller.Role < tools.Member {
		return orLater(err)
	}
	caller.Door = "notices"
	news, err := tools.Invoke[assessment.News](tools.WithCaller(ctx, caller), b.Gate, assessment.GetNews, l.NewsQuery)
	if err != nil || news.Total == 0 {
		return err
	}
	return b.outbox.send(ctx, fmt.Sprint("news:", l.Batch, ":", userID), address{Asker: userID, Single: true}, b.layout.News(news))
}

// TellAdmins sends each admin one direct message. A second with the same id is dropped.
func (b *Bot) TellAdmins(ctx context.Context, id string, c card.Card) error {
	admins, err := b.directory.admins(ctx)
	for i := 0; i < len(admins) && err == nil; i++ {
		var userID string
		if userID, err = b.directory.userID(ctx, admins[i]); err == nil {
			err = b.outbox.send(ctx, fingerprint(id, userID), address{Asker: userID, Single: true}, c)
		} else if refused(err) {
			b.Log.Warn("an admin is not in Slack", "person", admins[i].ID(), "error", err)
			err = nil
		}
	}
	return err
}
