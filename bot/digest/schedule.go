package digest

import (
	"context"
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

func (p Publisher) tick(ctx context.Context, d config.Digest) (queued time.Time, err error) {
	return editions.Tick(ctx, p.DB, d.Channel, d.Schedule, func(schedule string, slot time.Time) edition { return edition{d.Channel, schedule, slot} })
}
