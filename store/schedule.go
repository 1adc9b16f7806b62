package store

import (
	"context"
	"errors"
	"time"

	"prodsec/config"
)

// Tick queues a job for subject if a slot of s has come, and returns that slot. However many were missed,
// only the latest is queued, under an id that nothing can queue twice. payload is given the schedule's name.
func (q Queue[T]) Tick(ctx context.Context, db *DB, subject string, s config.Schedule, payload func(name string, slot time.Time) T) (queued time.Time, err error) {
	name := subject + " " + s.String()
	var (
		mark time.Time
		due  bool
	)
	err = db.Read(ctx, func(tx *Tx) error {
		last, err := tx.LastSlot(name)
		// A new schedule starts from now, and so does one whose clock was once far ahead.
		if wall := s.Wall(tx.Now); errors.Is(err, ErrNotFound) || last.Sub(wall) > 24*time.Hour {
			mark = wall
			return nil
		}
		if err == nil {
			mark, due = s.Due(last, tx.Now)
		}
		return err
	})
	if err != nil || mark.IsZero() {
		return queued, err
	}
	err = db.Write(ctx, func(tx *Tx) error {
		if err := tx.SetLastSlot(name, mark); err != nil || !due {
			return err
		}
		added, err := q.Add(tx, subject+" "+s.Slot(mark), payload(name, mark))
		if added {
			queued = mark
		}
		return err
	})
	return queued, err
}
