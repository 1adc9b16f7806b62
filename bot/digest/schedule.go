package digest

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"prodsec/config"
	"prodsec/store"
	"prodsec/tools"
)

// A dueDigest is the job of posting a digest for one slot of a schedule.
type dueDigest struct {
	// Channel is empty for the job that posts to every channel that the settings do not name.
	Channel  string    `json:"channel"`
	Label    string    `json:"label,omitempty"`
	Schedule string    `json:"schedule"`
	Slot     time.Time `json:"slot"`
}

const dueDigests = store.Queue[dueDigest]("digest")

// Run publishes each digest on its schedule until ctx ends.
func (p Publisher) Run(ctx context.Context, cfg config.Config, log *slog.Logger) {
	scheduled := append(slices.Clone(cfg.Digests), config.Digest{Schedule: cfg.TeamDigest})

	// Tick before the worker starts, so that it skips a job from before a restart if a later slot has come.
	p.tickAll(ctx, scheduled, log)

	worker := store.Worker[dueDigest]{
		Queue:       dueDigests,
		Concurrency: 1,
		MaxTries:    8,
		Handle: func(ctx context.Context, job store.Job[dueDigest]) error {
			return p.handle(ctx, job, cfg.Digests)
		},
	}
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { worker.Run(ctx, p.DB, log) })

	for {
		select {
		case <-time.After(time.Second):
			p.tickAll(ctx, scheduled, log)
		case <-ctx.Done():
			return
		}
	}
}

func (p Publisher) tickAll(ctx context.Context, scheduled []config.Digest, log *slog.Logger) {
	for _, digest := range scheduled {
		if _, err := p.tick(ctx, digest); err != nil && ctx.Err() == nil {
			log.Error("cannot schedule a digest", "channel", digest.Channel, "error", err)
		}
	}
}

// tick queues a job if the digest is due, and returns its slot. Otherwise it returns the zero time.
func (p Publisher) tick(ctx context.Context, digest config.Digest) (time.Time, error) {
	newJob := func(schedule string, slot time.Time) dueDigest {
		return dueDigest{Channel: digest.Channel, Label: digest.Label, Schedule: schedule, Slot: slot}
	}
	to := Target{Channel: digest.Channel, Label: digest.Label}
	return dueDigests.Tick(ctx, p.DB, to.key(), digest.Schedule, newJob)
}

func (p Publisher) handle(ctx context.Context, job store.Job[dueDigest], configured []config.Digest) error {
	due := job.Payload
	var (
		latestSlot    time.Time
		subscriptions map[string]store.Subscription
		labels        map[string]string
	)
	err := p.DB.Read(ctx, func(tx *store.Tx) (err error) {
		latestSlot, err = tx.LastSlot(due.Schedule)
		if err != nil {
			return err
		}
		labels, err = tx.SubscribedLabels()
		if err != nil {
			return err
		}
		subscriptions, err = tx.Subscriptions()
		return err
	})
	if err != nil {
		return err
	}
	if latestSlot.After(due.Slot) {
		return nil // a later slot came while the bot was down
	}

	ctx = tools.WithCaller(ctx, tools.System("schedule"))
	if due.Channel == "" {
		return p.publishTeamDigests(ctx, job.ID, configured, subscriptions, labels)
	}

	channelID, err := p.ChannelID(ctx, due.Channel)
	if err != nil {
		return err
	}
	if subscriptions[channelID] == store.SubscribedToNothing {
		return nil
	}
	// A label that was chosen in Slack replaces all of the channel's digests, so only the first of them posts it.
	first := slices.IndexFunc(configured, func(d config.Digest) bool { return d.Channel == due.Channel })
	if labels[channelID] != "" && first >= 0 && configured[first].Label != due.Label {
		return nil
	}
	_, err = p.Publish(ctx, job.ID, Target{Channel: due.Channel, Label: cmp.Or(labels[channelID], due.Label)})
	return err
}
