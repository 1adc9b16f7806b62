package digest

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"time"

	"prodsec/config"
	"prodsec/store"
	"prodsec/tools"
)

// An edition is one slot's digest for one channel or, with none, for every channel that the settings do not name.
type edition struct {
	Channel  string    `json:"channel"`
	Schedule string    `json:"schedule"`
	Slot     time.Time `json:"slot"`
}

const editions = store.Queue[edition]("digest")

// Run publishes each digest on its schedule until ctx ends.
func (p Publisher) Run(ctx context.Context, c config.Config, log *slog.Logger) {
	digests := append(slices.Clone(c.Digests), config.Digest{Schedule: c.TeamDigest})
	tickAll := func() {
		for _, d := range digests {
			if _, err := p.tick(ctx, d); err != nil && ctx.Err() == nil {
				log.Error("cannot schedule a digest", "channel", d.Channel, "error", err)
			}
		}
	}
	tickAll() // first, so that an edition left over from before is seen to be overtaken
	var worker sync.WaitGroup
	defer worker.Wait()
	worker.Go(func() {
		store.Worker[edition]{Queue: editions, Concurrency: 1, MaxTries: 8, Handle: func(ctx context.Context, job store.Job[edition]) error { return p.handle(ctx, job, c.Digests) }}.Run(ctx, p.DB, log)
	})
	for {
		select {
		case <-time.After(time.Second):
			tickAll()
		case <-ctx.Done():
			return
		}
	}
}

func (p Publisher) handle(ctx context.Context, job store.Job[edition], configured []config.Digest) error {
	var (
		latest        time.Time
		subscriptions map[string]store.Subscription
	)
	err := p.DB.Read(ctx, func(tx *store.Tx) (err error) {
		if latest, err = tx.LastSlot(job.Payload.Schedule); err == nil {
			subscriptions, err = tx.Subscriptions()
		}
		return err
	})
	if err != nil || latest.After(job.Payload.Slot) { // overtaken while the bot was down
		return err
	}
	ctx = tools.WithCaller(ctx, tools.System("schedule"))
	if job.Payload.Channel == "" {
		return p.publishShares(ctx, job.ID, configured, subscriptions)
	}
	id, err := p.ChannelID(ctx, job.Payload.Channel)
	if err == nil && subscriptions[id] != store.SubscribedToNothing {
		_, err = p.Publish(ctx, job.ID, job.Payload.Channel)
	}
	return err
}

// tick queues the digest if a slot has come, and returns that slot. However many
// were missed, only the latest is queued, under an id that nothing can queue twice.
func (p Publisher) tick(ctx context.Context, d config.Digest) (queued time.Time, err error) {
	name := d.Channel + " " + d.Schedule.String()
	var (
		mark time.Time
		due  bool
	)
	err = p.DB.Read(ctx, func(tx *store.Tx) error {
		last, err := tx.LastSlot(name)
		// A new schedule starts from now, and so does one whose clock was once far ahead.
		if wall := d.Schedule.Wall(tx.Now); errors.Is(err, store.ErrNotFound) || last.Sub(wall) > 24*time.Hour {
			mark = wall
			return nil
		}
		if err == nil {
			mark, due = d.Schedule.Due(last, tx.Now)
		}
		return err
	})
	if err != nil || mark.IsZero() {
		return queued, err
	}
	err = p.DB.Write(ctx, func(tx *store.Tx) error {
		if err := tx.SetLastSlot(name, mark); err != nil || !due {
			return err
		}
		added, err := editions.Add(tx, d.Channel+" "+d.Schedule.Slot(mark), edition{d.Channel, name, mark})
		if added {
			queued = mark
		}
		return err
	})
	return queued, err
}
