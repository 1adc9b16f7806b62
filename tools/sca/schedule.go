package sca

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"prodsec/store"
	"prodsec/tools"
)

// syncs holds the slot that each is for.
const syncs = store.Queue[time.Time]("sync")

// catchUpEvery is how soon the SBOMs are matched that a killed sync did not reach.
const catchUpEvery = time.Minute

// Run syncs on the schedule, if there is one, until ctx ends.
func (s Syncer) Run(ctx context.Context, log *slog.Logger) {
	caller := tools.System("schedule")
	caller.Reach |= tools.Local
	ctx = tools.WithCaller(ctx, caller)
	var loops sync.WaitGroup
	defer loops.Wait()
	repeat := func(every time.Duration, work func() error) {
		for ctx.Err() == nil {
			if err := work(); err != nil && ctx.Err() == nil {
				log.Error("cannot keep the advisories up to date", "error", err)
			}
			select {
			case <-time.After(every):
			case <-ctx.Done():
			}
		}
	}
	loops.Go(func() {
		repeat(catchUpEvery, func() error {
			_, err := s.CatchUp(ctx)
			return err
		})
	})
	if s.Schedule == nil {
		return
	}
	loops.Go(func() {
		store.Worker[time.Time]{Queue: syncs, Concurrency: 1, MaxTries: 3, Handle: func(ctx context.Context, _ store.Job[time.Time]) error {
			synced, err := s.Sync(ctx)
			if err == nil {
				log.Info("advisories synced", "feeds", len(synced.Loaded), "sboms", synced.SBOMs, "alerted", synced.Alerted)
			} else if errors.Is(err, store.ErrOvertaken) {
				return nil
			}
			return err
		}}.Run(ctx, s.DB, log)
	})
	repeat(time.Second, func() error {
		_, err := syncs.Tick(ctx, s.DB, "advisories", *s.Schedule, func(_ string, slot time.Time) time.Time { return slot })
		return err
	})
}
