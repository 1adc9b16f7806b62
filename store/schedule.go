package store

import (
	"context"
	"errors"
	"fmt"
	"time"

	"prodsec/config"
)

// LastSlot returns the latest slot of a schedule that has been handled, or [ErrNotFound].
func (tx *Tx) LastSlot(schedule string) (time.Time, error) {
	var slot time.Time
	if err := tx.one(`SELECT last_slot FROM schedules WHERE name = $1`, list(schedule), millis{&slot}); err != nil {
		return time.Time{}, fmt.Errorf("load schedule: %w", err)
	}
	return slot, nil
}

// SetLastSlot records that a schedule has been handled up to slot.
func (tx *Tx) SetLastSlot(schedule string, slot time.Time) error {
	const upsert = `
		INSERT INTO schedules (name, last_slot) VALUES ($1, $2)
		ON CONFLICT (name) DO UPDATE SET last_slot = $2`
	if err := tx.exec(upsert, schedule, at(slot)); err != nil {
		return fmt.Errorf("save schedule: %w", err)
	}
	return nil
}

// Tick queues a job for subject if a slot of s has come, and returns that slot. It returns the zero
// time if it has queued nothing. If several slots were missed, only the latest is queued. The job's id
// names the slot, so no process can queue it twice. payload is given the schedule's name.
func (q Queue[T]) Tick(
	ctx context.Context, db *DB, subject string, s config.Schedule, payload func(name string, slot time.Time) T,
) (time.Time, error) {
	name := subject + " " + s.String()
	next, err := ReadValue(ctx, db, func(tx *Tx) (scheduleStep, error) { return tx.nextStep(name, s) })
	if err != nil {
		return time.Time{}, err
	}
	if next.slot.IsZero() {
		return time.Time{}, nil
	}

	added := false
	err = db.Write(ctx, func(tx *Tx) error {
		if err := tx.SetLastSlot(name, next.slot); err != nil {
			return err
		}
		if !next.due {
			return nil
		}
		added, err = q.Add(tx, subject+" "+s.Slot(next.slot), payload(name, next.slot))
		return err
	})
	if err != nil {
		return time.Time{}, err
	}
	if !added {
		return time.Time{}, nil
	}
	return next.slot, nil
}

// A scheduleStep says how far a schedule moves on.
type scheduleStep struct {
	slot time.Time // the new last slot, or zero if that does not change
	due  bool      // whether the slot gets a job
}

func (tx *Tx) nextStep(name string, s config.Schedule) (scheduleStep, error) {
	now := s.Wall(tx.Now)
	last, err := tx.LastSlot(name)
	if errors.Is(err, ErrNotFound) { // a new schedule starts from now
		return scheduleStep{slot: now}, nil
	}
	if err != nil {
		return scheduleStep{}, err
	}
	if last.Sub(now) > 24*time.Hour { // the clock was once far ahead, so start again from now
		return scheduleStep{slot: now}, nil
	}
	slot, due := s.Due(last, tx.Now)
	return scheduleStep{slot: slot, due: due}, nil
}
